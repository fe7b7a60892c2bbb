#include "analysis/graph/graph.h"

#include "analysis/graph/arc_graph.h"
#include "analysis/graph/stack_edges.h"
#include "base/memory.h"

static struct error *divide_vertices(struct graph *graph)
{
    AUTO_FREE struct cost *divisors = NULL;
    TRY(tally(graph->view, &graph->view->divisors, &divisors));
    vector_foreach (vertex, &graph->vertices) {
        vertex->cost.flat = view_mean(graph->view, vertex->cost.flat, divisors[vertex->node].flat);
        vertex->cost.cum = view_mean(graph->view, vertex->cost.cum, divisors[vertex->node].cum);
    }
    return NULL;
}

struct error *graph_init(struct graph *graph, const struct view *view)
{
    *graph = (struct graph){
        .view = view,
        .cum_source = view_cum_source(view),
        .counts_calls = view->counts_calls && view->settings.granularity == GRANULARITY_FUNCTIONS,
    };
    AUTO_FREE struct cost *costs = NULL;
    TRY(tally(view, &view->values, &costs));
    vector_reserve(&graph->vertices, view->nodes.count);
    for (uint32_t node = 0; node < view->nodes.count; node++)
        vector_push(&graph->vertices, (struct vertex){.node = node, .cost = costs[node]});
    if (view->settings.mean)
        TRY(divide_vertices(graph));
    if (view->has_arcs && view->settings.granularity == GRANULARITY_FUNCTIONS)
        TRY(graph_gather_arcs(graph));
    if (view->uses_arcs)
        graph_propagate_along_arcs(graph);
    return NULL;
}

static void choose_arcs(struct graph *graph, struct edge_choice choice)
{
    vector_foreach (arc, &graph->arcs) {
        if ((!choice.kept || (choice.kept[arc->caller] && choice.kept[arc->callee])) &&
            (!choice.touching || choice.touching[arc->caller] || choice.touching[arc->callee]))
            vector_push(&graph->edges, *arc);
    }
}

static struct error *divide_edges(struct graph *graph, struct edge_choice choice,
                                  struct edge_set *found)
{
    CLEANUP(edge_set_deinit) struct edge_set divisors = {0};
    TRY(find_stack_edges(graph->view, &graph->view->divisors, choice, &divisors));
    vector_foreach (divisor, &divisors.edges) {
        struct edge *edge = edge_set_find(found, divisor->caller, divisor->callee);
        if (edge)
            edge->value = view_mean(graph->view, edge->value, divisor->value);
    }
    return NULL;
}

struct error *graph_find_edges(struct graph *graph, struct edge_choice choice)
{
    graph->edges.count = 0;
    if (graph->view->uses_arcs) {
        choose_arcs(graph, choice);
        return NULL;
    }
    CLEANUP(edge_set_deinit) struct edge_set found = {0};
    TRY(find_stack_edges(graph->view, &graph->view->values, choice, &found));
    if (graph->view->settings.mean)
        TRY(divide_edges(graph, choice, &found));
    vector_foreach (arc, &graph->arcs) {
        struct edge *edge = choice.with_arcs ? edge_set_intern(&found, arc->caller, arc->callee)
                                             : edge_set_find(&found, arc->caller, arc->callee);
        if (edge)
            edge->calls = arc->calls;
    }
    vector_foreach (edge, &found.edges) {
        if (graph_has_vertex(graph, edge->caller) && graph_has_vertex(graph, edge->callee))
            vector_push(&graph->edges, *edge);
    }
    return NULL;
}

void graph_deinit(struct graph *graph)
{
    vector_deinit(&graph->vertices);
    vector_deinit(&graph->edges);
    vector_deinit(&graph->arcs);
}

bool *graph_mark_vertices(const struct graph *graph, const id_vector *vertices)
{
    bool *marks = NEW_ARRAY(bool, graph->vertices.count);
    vector_foreach (vertex, vertices)
        marks[*vertex] = true;
    return marks;
}

void graph_components(const struct graph *graph, const edge_vector *edges,
                      struct components *components)
{
    AUTO_VECTOR link_vector links = {0};
    vector_foreach (edge, edges)
        vector_push(&links, (struct link){edge->caller, edge->callee});
    components_init(components, graph->vertices.count, &links);
}

bool steps_recurse(const struct view *view, uint32_t caller, uint32_t callee)
{
    if (view_node_of_step(view, callee)->group == NO_ID)
        return false;
    const struct frame *outer = view_frame_of_step(view, caller);
    const struct frame *inner = view_frame_of_step(view, callee);
    /* Code without a name is not known to be one function. */
    return outer->function != inner->function ||
           (inner->rank <= outer->rank && !frames_function(view->frames, inner->function)->is_lump);
}
