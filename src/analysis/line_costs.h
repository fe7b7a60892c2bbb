/* What each source line of some functions costs. */
#pragma once

#include "analysis/graph/graph.h"

struct line_cost {
    uint32_t node;     /* of the function */
    uint32_t file;     /* an id for frames_string; 0 if unknown */
    uint32_t line;     /* 0 if unknown */
    uint32_t location; /* any location on this line */
    int64_t flat;
    int64_t cum;
};

typedef VECTOR(struct line_cost) line_cost_vector;

/* The lines of these nodes that cost anything, sorted by node, file and line. The graph's
 * granularity must be functions. */
MUST_CHECK struct error *find_line_costs(const struct graph *graph, const id_vector *nodes,
                                         line_cost_vector *lines);
