/* The recording: what the files said, before any binary is consulted.
 *
 * All inputs share one dictionary of strings, modules, locations, stacks and labels, each named by
 * a 32-bit id. An id stays good for the recording's life, unless the load that made it is rolled
 * back. Interning is not thread-safe. */
#pragma once

#include "base/pool.h"
#include "profile/input.h"

enum module_kind {
    MODULE_NONE,   /* module 0, for frames of which the file gives no origin */
    MODULE_FILE,   /* an executable or a shared library */
    MODULE_KERNEL, /* the kernel, or one of its modules */
    MODULE_VDSO,
    MODULE_ANONYMOUS, /* executable memory without a file: generated code */
    MODULE_UNMAPPED,  /* stands for the addresses that lie in no executable mapping */
};

/* The path of the kernel proper. The name of a symbol may follow, whose runtime address is then
 * the module's `file_offset`. */
#define KERNEL_MODULE_PATH "[kernel.kallsyms]"

/* What the offsets of a module's locations are. */
enum offset_kind {
    OFFSETS_IN_FILE,
    OFFSETS_ELF_ADDRESSES,
    OFFSETS_RUNTIME_ADDRESSES,
    OFFSETS_MEANINGLESS, /* the frames are known by their given names alone */
};

/* A module is its build id; without one, it belongs to one input. */
struct module {
    enum module_kind kind;
    enum offset_kind offsets;
    uint32_t path;     /* a string: as recorded, without " (deleted)" */
    uint32_t build_id; /* a string: lower-case hexadecimal, or empty */
    uint32_t pid;      /* of anonymous code: the process whose perf map names it, or 0 */

    /* Where it was first seen mapped, for checking a binary and for exports. Zero if unknown. */
    uint64_t start;
    uint64_t end;
    uint64_t file_offset;
    uint64_t inode;
};

enum location_flags {
    /* The offset is that of a return address less one, and so lies inside the call. */
    LOCATION_RETURN = 1 << 0,
    /* The offset was rounded, so it may lie in the padding after its function. */
    LOCATION_APPROXIMATE = 1 << 1,
    /* A skipped caller that repair put back: the offset is only the start of its function. */
    LOCATION_RESTORED = 1 << 2,
    /* The restored function does not itself call the leaf, so others may lie between them. */
    LOCATION_INDIRECT = 1 << 3,
    /* The offset is that of a call instruction, as in the processor's last branch record (LBR). */
    LOCATION_CALL = 1 << 4,
};

struct location {
    uint64_t offset; /* the place to look up: never to be adjusted again */
    uint32_t module;
    uint32_t given_frames; /* what the file itself says is here, innermost first; 0 for nothing */
    uint64_t flags;
};

enum given_function_flags {
    /* Functions of this name in another file, or at another line, are other functions. */
    GIVEN_IS_LOCAL = 1 << 0,
};

/* A function that a file names. */
struct given_function {
    uint32_t name;        /* a string, mangled or not */
    uint32_t system_name; /* a string: the mangled name if the file has both, else empty */
    uint32_t file;        /* a string */
    uint32_t start_line;
    uint32_t start_column;
    uint32_t flags;
};

struct given_frame {
    uint32_t function; /* a given function */
    uint32_t file;     /* a string: the file that `line` is in */
    uint32_t line;
};

struct given_frames {
    const struct given_frame *items;
    size_t count;
};

/* A label holds text, or else a number with an optional unit. */
struct label {
    int64_t number;
    uint32_t key;  /* a string */
    uint32_t text; /* a string */
    uint32_t unit; /* a string */
    uint32_t is_numeric;
};

struct labels {
    const struct label *items;
    size_t count;
};

struct module_key {
    uint32_t kind;
    uint32_t offsets;
    uint32_t build_id;
    uint32_t owner; /* the input's serial number; 0 with a build id */
    uint32_t path;
    uint32_t pid;
    uint64_t distinction; /* the inode of a file, the start of anonymous memory */
};

struct recording {
    struct blob_pool strings;
    KEY_POOL(struct module_key) module_keys;
    VECTOR(struct module) modules;
    KEY_POOL(struct given_function) given_functions;
    struct blob_pool given_frames;
    KEY_POOL(struct location) locations;
    struct blob_pool stacks; /* location ids, leaf first; stack 0 is empty */
    struct blob_pool label_sets;

    VECTOR(struct input *) inputs;
    uint32_t inputs_created;
    id_vector first_sample_of_stack; /* in the input that is being filled */

    /* The most that interning was offered since a load last reset them. It keeps no more than
     * the limits allow, and leaves it to the load to refuse the file. */
    size_t longest_string;
    size_t longest_inline_chain;

    /* The files that were named beside the profiles. */
    string_vector binaries;
    string_vector perf_maps;
};

/* How much of a recording there was at some moment. */
struct recording_mark {
    size_t inputs;
    size_t locations;
    size_t binaries;
    size_t perf_maps;
};

struct recording *recording_create(void);
void recording_destroy(struct recording *recording);

/* Appends an empty input, which the recording owns. */
struct input *recording_add_input(struct recording *recording, const char *name);

/* Lets a load that fails half way leave no trace. */
struct recording_mark recording_mark(const struct recording *recording);
void recording_roll_back(struct recording *recording, struct recording_mark mark);

/* Finds or adds the module, and lists it among the input's. */
uint32_t recording_intern_module(struct recording *recording, struct input *input,
                                 const struct module *module);

/* The input that a module belongs to; NULL if inputs share it, or its load failed. */
const struct input *recording_owner_of_module(const struct recording *recording, uint32_t module);

uint32_t recording_intern_location(struct recording *recording, struct location location);
uint32_t recording_intern_given_function(struct recording *recording,
                                         struct given_function function);
uint32_t recording_intern_given_frames(struct recording *recording, struct given_frames frames);
uint32_t recording_intern_labels(struct recording *recording, struct labels labels);

/* The depth of a stack, with the inlined frames that its file gives. */
size_t recording_count_frames(const struct recording *recording, struct id_list stack);

/* The location's address where its module was first seen mapped; 0 if it has none. */
uint64_t recording_address(const struct recording *recording, uint32_t location);

/* A location that is nothing but a name, as in folded stacks. */
uint32_t recording_intern_named_location(struct recording *recording, uint32_t module,
                                         struct given_function function);

/* Text with a NUL in it ends there. */
uint32_t recording_intern_string(struct recording *recording, struct slice text);

static inline uint32_t recording_intern_text(struct recording *recording, const char *text)
{
    return recording_intern_string(recording, slice_of(text));
}

static inline const char *recording_string(const struct recording *recording, uint32_t id)
{
    return blob_pool_text(&recording->strings, id);
}

static inline struct id_list recording_stack(const struct recording *recording, uint32_t id)
{
    return blob_pool_ids(&recording->stacks, id);
}

static inline const struct location *recording_location(const struct recording *recording,
                                                        uint32_t id)
{
    return &recording->locations.items[id];
}

static inline const struct module *recording_module(const struct recording *recording, uint32_t id)
{
    return &recording->modules.items[id];
}

static inline struct given_frames recording_given_frames(const struct recording *recording,
                                                         uint32_t id)
{
    struct slice bytes = blob_pool_get(&recording->given_frames, id);
    return (struct given_frames){(const void *)bytes.data, bytes.size / sizeof(struct given_frame)};
}

static inline struct labels recording_labels(const struct recording *recording, uint32_t id)
{
    struct slice bytes = blob_pool_get(&recording->label_sets, id);
    return (struct labels){(const void *)bytes.data, bytes.size / sizeof(struct label)};
}
