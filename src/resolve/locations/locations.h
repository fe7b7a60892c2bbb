/* The first stage of resolution: the binary and the symbol of each location, without DWARF. */
#pragma once

#include "resolve/modules/module_files.h"

enum leaf_class {
    LEAF_NAMED,
    LEAF_NO_SYMBOL,      /* the file is there, and no symbol covers the address */
    LEAF_MISSING_BINARY, /* absent or refused; the kernel without symbols */
    LEAF_GENERATED,      /* anonymous executable memory */
    LEAF_UNMAPPED,
    LEAF_CLASS_COUNT,
};

struct location_symbol {
    struct binary *binary;       /* NULL without one, and where the profile's own names are used */
    uint64_t address;            /* the ELF address, if there is a binary */
    const struct symbol *symbol; /* what covers it, or NULL; its name may be NULL */
    const char *name;            /* of the outermost function, from wherever; NULL if unnamed */
    enum leaf_class leaf_class;
    bool uses_given_frames;
};

/* Where a module's names come from. */
struct name_source {
    struct binary *binary; /* or NULL */
    const char *path;      /* of the binary, the perf map or the kernel's symbols; or NULL */
    const char *refusal;   /* why a file that was there is not used; or NULL */
};

/* Whose names by runtime address a table holds: an input's kernel, or one of its processes. */
struct runtime_key {
    uint32_t input;
    uint32_t pid; /* NO_ID for the kernel */
};

struct locations {
    struct recording *recording;
    const struct symbol_settings *settings;
    struct module_files *files;
    VECTOR(struct location_symbol) by_location;
    KEY_POOL(struct runtime_key) runtime_keys;
    VECTOR(struct runtime_symbols *) runtime_tables;
};

/* Borrows both, which must outlive it. */
struct locations *locations_create(struct recording *recording,
                                   const struct symbol_settings *settings);
void locations_destroy(struct locations *locations);

/* Covers the locations that the recording has gained since the last call. */
void locations_update(struct locations *locations);

/* Works for a location that was interned a moment ago. The next call may move the result. */
static inline const struct location_symbol *locations_symbol(struct locations *locations,
                                                             uint32_t location)
{
    if (UNLIKELY(location >= locations->by_location.count))
        locations_update(locations);
    return &locations->by_location.items[location];
}

struct name_source locations_name_source(struct locations *locations, uint32_t module);

/* "libc.so.6", "[kernel]", "[anon]"; empty if nothing is known. It lives as long as `locations`. */
const char *locations_module_name(struct locations *locations, uint32_t id);

/* The address to show: the ELF address if there is a binary, and else the recorded one, or 0. */
uint64_t locations_address(struct locations *locations, uint32_t location);
