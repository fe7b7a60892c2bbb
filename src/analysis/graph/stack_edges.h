/* Edges, as a view's stacks show them. */
#pragma once

#include "analysis/graph/graph.h"

/* Edges by their ends. A zeroed set is empty. */
struct edge_set {
    KEY_POOL(struct link) links;
    edge_vector edges;
};

/* Both results last until the next edge is added. */
struct edge *edge_set_intern(struct edge_set *set, uint32_t caller, uint32_t callee);
struct edge *edge_set_find(const struct edge_set *set, uint32_t caller, uint32_t callee);
void edge_set_deinit(struct edge_set *set);

/* A sample adds its weight once to each distinct pair of caller and callee. The edges come in the
 * order in which the samples first show them. */
MUST_CHECK struct error *find_stack_edges(const struct view *view, const value_vector *weights,
                                          struct edge_choice choice, struct edge_set *found);
