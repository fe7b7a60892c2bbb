/* The cycles of a call graph, and whether they are real. */
#pragma once

#include "analysis/graph/graph.h"

enum cycle_kind {
    CYCLE_RECURSION,       /* one stack goes all the way round it */
    CYCLE_MERGED_NAMES,    /* it vanishes when functions that share a name are kept apart */
    CYCLE_MERGED_CONTEXTS, /* its edges come from different stacks, and none goes round */
    CYCLE_UNKNOWN,         /* the profile has only arcs, which do not say whether calls nest */
};

struct cycle {
    enum cycle_kind kind;
    id_vector members;     /* nodes, the highest cum first */
    int64_t value;         /* the sum of the samples whose stack has any member */
    bool has_unnamed_code; /* one member stands for all the unnamed code of a module */
};

/* A cycle is called true if its kind is CYCLE_RECURSION, and false otherwise. A false cycle may
 * contain true ones, so a node may be in one of each. */
struct cycles {
    VECTOR(struct cycle) all;
    uint32_t *true_cycle_of; /* by node: an index into `all`, or NO_ID */
    uint32_t *false_cycle_of;
};

/* Finds the cycles among the graph's current edges. Its granularity must be functions. */
MUST_CHECK struct error *cycles_init(struct cycles *cycles, const struct graph *graph);

/* Gives each cycle its value, and puts the heaviest first. The graph must have all its edges. */
MUST_CHECK struct error *cycles_weigh(struct cycles *cycles, const struct graph *graph);
void cycles_deinit(struct cycles *cycles);

/* The innermost cycle that the edge is part of, or NULL. */
const struct cycle *cycle_of_edge(const struct cycles *cycles, const struct edge *edge);

const char *cycle_kind_name(enum cycle_kind kind);
