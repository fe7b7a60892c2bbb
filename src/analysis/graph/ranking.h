/* Ordering a graph's nodes and edges, and trimming it to what a person can take in. */
#pragma once

#include "analysis/graph/graph.h"

enum sort_order { SORT_FLAT, SORT_CUM };

struct trim_settings {
    enum sort_order order;
    size_t node_count; /* SIZE_MAX for all */
    double node_fraction;
    double edge_fraction;
    bool drop_negative;
    bool is_for_drawing; /* prefer nodes where paths join or split, and drop redundant edges */
};

/* Lists, in order, the nodes that have anything to show. Ties go by cum, and then by name. */
void graph_rank(const struct graph *graph, enum sort_order order, bool drop_negative,
                id_vector *ranked);

/* Reorders the ties of graph_rank so that callers come before their callees. That takes a pass over
 * the samples, which is spared if the first `shown` nodes have no tie. */
void graph_put_callers_first(const struct graph *graph, enum sort_order order, size_t shown,
                             id_vector *ranked);

/* Heaviest first. */
void graph_sort_edges(struct graph *graph);

struct trimming {
    id_vector kept;    /* in order */
    size_t node_count; /* before trimming */
    bool is_cut;
    int64_t node_cutoff;
    int64_t edge_cutoff;
};

/* Chooses the nodes to keep, and replaces the graph's edges by those between them, sorted. */
MUST_CHECK struct error *graph_trim(struct graph *graph, const struct trim_settings *settings,
                                    struct trimming *trimming);
void trimming_deinit(struct trimming *trimming);
