/* What each source line of some functions costs. */
#pragma once

#include "analysis/graph/graph.h"

struct line_cost {
    uint32_t vertex;
    uint32_t file;     /* a string of the frames; 0 if unknown */
    uint32_t line;     /* 0 if unknown */
    uint32_t location; /* one that lies on this line */
    int64_t flat;
    int64_t cum;
};

typedef VECTOR(struct line_cost) line_cost_vector;

/* The lines that cost anything, by vertex, file and line. The graph's granularity is functions. */
MUST_CHECK struct error *find_line_costs(const struct graph *graph, const id_vector *vertices,
                                         line_cost_vector *lines);

/* Flat and cum by the keys of `steps`, as tally_by_key gives them, but from arcs too. A key of
 * arcs is capped at the cum of the function that makes the calls. */
MUST_CHECK struct error *graph_costs_by_key(const struct graph *graph, const struct step *steps,
                                            size_t key_count, struct cost **costs);
