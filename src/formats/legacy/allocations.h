/* The columns of a heap profile, and the estimate of all allocations from the sampled ones. */
#pragma once

#include "formats/legacy/stack_reader.h"

struct allocations {
    uint64_t objects;
    uint64_t bytes;
};

struct heap_counts {
    struct allocations in_use;
    struct allocations allocated; /* ever */
};

/* Takes "objects: bytes [objects: bytes]", however it is spaced. */
bool heap_counts_take(struct slice *text, struct heap_counts *counts);

/* Adds the columns for what is in use, after those for what was allocated if `totals` tell the two
 * apart. A `rate` above 1 is the mean distance in bytes between samples. */
MUST_CHECK struct error *heap_add_columns(struct reading *reading, struct heap_counts totals,
                                          uint64_t rate, bool names_in_use);

/* Finishes the current stack and adds the counts to it, scaled up to estimates if they are sampled.
 */
MUST_CHECK struct error *heap_add_row(struct stack_reader *stacks, struct heap_counts counts,
                                      uint64_t rate);
