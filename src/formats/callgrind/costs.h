/* The costs and calls of a callgrind file. They wait here until the whole file has been read,
 * because only then is it known which functions their positions are in. */
#pragma once

#include "formats/callgrind/functions.h"

/* An instruction or a source line of a function. */
struct position {
    uint64_t address;
    uint32_t reference;
    uint32_t file; /* a string */
    uint64_t line;
};

struct costs {
    struct references references;
    VECTOR(struct position) positions; /* may hold repeats, which interning merges later */
    uint32_t *recent_positions;        /* a cache of ids */
    size_t recent_mask;

    VECTOR(struct arc) arcs; /* their ends are positions, and not yet locations */
    value_vector calls;      /* by arc */

    /* By column of the input. */
    VECTOR(value_vector) own;       /* then by position */
    VECTOR(value_vector) inclusive; /* then by arc */
};

struct costs costs_for_file(size_t file_size);

/* Gives the index of the position, which is added if need be. */
uint32_t costs_find_position(struct costs *costs, const struct position *position);

/* Moves everything into reading->input. */
MUST_CHECK struct error *costs_store(struct costs *costs, struct reading *reading,
                                     enum offset_kind offsets);

void costs_deinit(struct costs *costs);
