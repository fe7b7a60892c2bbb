/* The evidence on cycles: which of their members a stack, or the profile itself, shows to recurse.
 */
#pragma once

#include "analysis/graph/graph.h"

struct loops {
    struct components components; /* of the graph's edges */
    bool *is_in_cycle;            /* by vertex */

    /* By vertex: one vertex for each set that recurses together; NO_ID if it does not recurse. */
    uint32_t *recursion_of;

    /* By component: whether it is still one cycle when every function is kept apart. */
    bool *survives_splitting;
};

MUST_CHECK struct error *loops_init(struct loops *loops, const struct graph *graph);
void loops_deinit(struct loops *loops);
