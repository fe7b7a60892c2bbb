/* Ordering a graph's vertices and edges, and trimming it to what a person can take in. */
#pragma once

#include "analysis/graph/graph.h"

enum sort_order { SORT_FLAT, SORT_CUM };

struct trim_settings {
    enum sort_order order;
    size_t node_count; /* SIZE_MAX for all */
    double node_fraction;
    double edge_fraction;
    bool drop_negative;
    bool is_for_drawing; /* prefer vertices where paths branch, and drop edges that say nothing */
};

/* The vertices that there is anything to show of, in order. */
void graph_rank(const struct graph *graph, enum sort_order order, bool drop_negative,
                id_vector *ranked);

/* Heaviest first. */
void graph_sort_edges(struct graph *graph);

struct trimming {
    id_vector kept;      /* in order */
    size_t vertex_count; /* before trimming */
    bool is_cut;
    int64_t node_cutoff;
    int64_t edge_cutoff;
};

/* Leaves in the graph the sorted edges between the kept vertices. */
MUST_CHECK struct error *graph_trim(struct graph *graph, const struct trim_settings *settings,
                                    struct trimming *trimming);
void trimming_deinit(struct trimming *trimming);
