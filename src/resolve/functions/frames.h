/* The last stage of resolution: the functions at each location. */
#pragma once

#include "resolve/functions/functions.h"
#include "resolve/stacks/checked_stacks.h"

enum frame_depth {
    FRAMES_OF_SYMBOLS, /* no debug information is read */
    FRAMES_WITH_INLINES,
    FRAME_DEPTH_COUNT,
};

struct frame {
    uint32_t function;
    uint32_t location;
    uint32_t file; /* the file that `line` is in, as an id for frames_string */
    uint32_t line; /* 0 if unknown, as it is for an innermost frame before frames_resolve_lines */
    /* Where this frame's build declares the function, or 0. Builds share a function, and each may
     * have it elsewhere. */
    uint32_t declared_file;
    uint32_t declared_line;
    uint32_t module_name; /* an id for frames_string */
    uint8_t rank;         /* an enum piece_rank */
    bool is_inlined;
};

/* The names that one module's frames use. Each is NULL until it is needed. */
struct module_names {
    const char *own;
    const char *catch_all; /* the name for all its code that has no symbol */
};

struct frames {
    struct locations *locations;
    struct functions functions;
    VECTOR(struct frame) all; /* by location, and innermost first within one */
    /* By location: the index of its first frame in `all`. A last entry marks the end. */
    id_vector first;
    /* By location: frames_resolve_lines has nothing left to do for it. */
    bool *has_line;

    /* By input: the most detailed form that its names have. Other tools often omit parameters. */
    enum name_form *longest_forms;

    KEY_POOL(const char *) file_texts;
    id_vector file_ids;
    VECTOR(struct module_names) module_names; /* by module */
};

/* Gives at least one frame to each location that is in use, and none to the others. `checked` is
 * by input.
 * Fails only when interrupted. */
MUST_CHECK struct error *frames_create(struct locations *locations,
                                       const struct stack_table *stacks,
                                       const struct checked_stacks *checked, enum frame_depth depth,
                                       struct frames **result);
void frames_destroy(struct frames *frames);

/* Gives lines to the locations that are `wanted`, or to all if that is NULL. */
MUST_CHECK struct error *frames_resolve_lines(struct frames *frames, const bool *wanted);

static inline size_t frames_location_count(const struct frames *frames)
{
    return frames->first.count - 1;
}

static inline const struct function *frames_function(const struct frames *frames, uint32_t id)
{
    return &frames->functions.all.items[id];
}

static inline const char *frames_string(const struct frames *frames, uint32_t id)
{
    return functions_string(&frames->functions, id);
}
