/* The second route to a call graph: from call arcs, where there are no stacks. */
#pragma once

#include "analysis/graph/graph.h"

/* Fills graph->arcs, and the calls of the vertices. */
MUST_CHECK struct error *graph_gather_arcs(struct graph *graph);

/* Given each vertex's flat, works out its cum and the value of each arc. */
void graph_propagate_along_arcs(struct graph *graph);

/* The cost under each of the view's own arcs, which start at call sites. The caller frees it. */
int64_t *graph_values_of_call_sites(const struct graph *graph);
