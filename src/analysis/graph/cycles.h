/* The cycles of a call graph, and whether they are real. */
#pragma once

#include "analysis/graph/graph.h"

enum cycle_kind {
    CYCLE_RECURSION,       /* seen within one stack */
    CYCLE_MERGED_NAMES,    /* it vanishes when functions that share a name are kept apart */
    CYCLE_MERGED_CONTEXTS, /* its edges never close a loop on one stack */
    CYCLE_UNKNOWN,         /* there are only arcs */
};

struct cycle {
    enum cycle_kind kind;
    id_vector members; /* vertices, by falling cum */
    int64_t value;     /* of the samples in any member */
    bool has_lump;     /* a member is all the unnamed code of some module */
};

/* A false cycle may hold true ones, and so a vertex is in at most one of each. */
struct cycles {
    VECTOR(struct cycle) all;
    uint32_t *true_cycle_of; /* by vertex; NO_ID for none */
    uint32_t *false_cycle_of;
};

/* Among the graph's current edges. Its granularity is functions. */
MUST_CHECK struct error *cycles_init(struct cycles *cycles, const struct graph *graph);

/* Gives each its value, and puts the heaviest first. */
MUST_CHECK struct error *cycles_weigh(struct cycles *cycles, const struct graph *graph);
void cycles_deinit(struct cycles *cycles);

/* The innermost cycle that the edge is part of, or NULL. */
const struct cycle *cycle_of_edge(const struct cycles *cycles, const struct edge *edge);

const char *cycle_kind_name(enum cycle_kind kind);
