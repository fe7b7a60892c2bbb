/* The call graph of a view, from its stacks or from its arcs. */
#pragma once

#include "analysis/view/tally.h"
#include "base/adjacency.h"

struct vertex {
    uint32_t node;
    struct cost cost;
    int64_t calls; /* those from itself included; 0 unless the graph counts calls */
    int64_t self_calls;
};

struct edge {
    uint32_t caller; /* a vertex; the same as the callee where a function calls itself */
    uint32_t callee;
    int64_t value;
    int64_t calls;
    bool is_ever_called; /* else the callee was always inlined */
    bool is_indirect;    /* in some stack, frames that are not shown lie between the two */
    bool reenters;       /* the profile itself says that this is a recursive call */
};

typedef VECTOR(struct edge) edge_vector;

enum cum_source {
    CUM_OF_STACKS,
    CUM_OF_RECORDED_CALLS,   /* the profile gives the cost under each call: exact */
    CUM_ESTIMATED,           /* shared out along call arcs */
    CUM_ESTIMATED_BY_CYCLES, /* the same, and as in gprof, without the calls within a cycle */
};

struct graph {
    const struct view *view;
    VECTOR(struct vertex) vertices; /* by node, unless the graph was made from a call tree */
    edge_vector edges;
    edge_vector arcs; /* of a view with arcs: all its edges */
    enum cum_source cum_source;
    bool counts_calls;
};

/* Which edges to find. Each array is by vertex, or NULL for all. */
struct edge_choice {
    const bool *kept;     /* the others are bridged */
    const bool *touching; /* one end must be among these */
    bool with_arcs;       /* also the arcs that estimated stacks leave out, as they hold no cycle */
};

/* Makes the vertices, and no edges yet. The graph must be deinitialised even if this fails. */
MUST_CHECK struct error *graph_init(struct graph *graph, const struct view *view);

/* Replaces the edges. */
MUST_CHECK struct error *graph_find_edges(struct graph *graph, struct edge_choice choice);

void graph_deinit(struct graph *graph);

/* By vertex: whether it is among these. The caller frees it. */
bool *graph_mark_vertices(const struct graph *graph, const id_vector *vertices);

/* Of the edges, by vertex. */
void graph_components(const struct graph *graph, const edge_vector *edges,
                      struct components *components);

/* Whether one step directly above another, of the same node, is a function that calls itself. */
bool steps_recurse(const struct view *view, uint32_t caller, uint32_t callee);

static inline const struct node *graph_node(const struct graph *graph, uint32_t vertex)
{
    return &graph->view->nodes.items[graph->vertices.items[vertex].node];
}

/* Whether there is anything to show of it. */
static inline bool graph_has_vertex(const struct graph *graph, uint32_t index)
{
    const struct vertex *vertex = &graph->vertices.items[index];
    return vertex->cost.flat || vertex->cost.cum ||
           (graph->view->uses_arcs && vertex->cost.is_ever_called);
}

/* Of whatever is built from the view's stacks. */
static inline enum cum_source view_cum_source(const struct view *view)
{
    return view->has_arcs ? CUM_ESTIMATED : CUM_OF_STACKS;
}
