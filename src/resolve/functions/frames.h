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
    uint32_t file; /* a string of the function table: the file that `line` is in */
    uint32_t line; /* 0 if unknown, as it is for an innermost frame before frames_resolve_lines */
    uint32_t module_name; /* a string of the function table */
    uint8_t rank;         /* an enum piece_rank */
    bool is_inlined;
};

/* Each is NULL until it is needed. */
struct module_names {
    const char *own;
    const char *catch_all; /* the name for all its code that has no symbol */
};

struct frames {
    struct locations *locations;
    struct functions functions;
    VECTOR(struct frame) all; /* by location, and innermost first within one */
    id_vector first;          /* by location, and one more: the index of its first frame */
    bool *has_line;           /* by location */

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
