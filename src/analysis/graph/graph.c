#include "analysis/graph/graph.h"

#include "analysis/graph/cost_model.h"
#include "base/memory.h"

const struct cost_model *cost_model_of(const struct view *view)
{
    static const struct cost_model *const models[] = {
        [MODEL_STACKS] = &stack_model,
        [MODEL_MEANS] = &mean_model,
        [MODEL_ARCS] = &arc_model,
        [MODEL_FILTERED_ARCS] = &filtered_arc_model,
    };
    return models[view->model];
}

struct error *graph_init(struct graph *graph, const struct view *view)
{
    *graph = (struct graph){
        .view = view,
        .cum_source = view_cum_source(view),
        .counts_calls = view->counts_calls && view->settings.granularity == GRANULARITY_FUNCTIONS,
        .has_costs_per_call = !view->is_filtered_by_estimate && !view_shows_means(view),
    };
    vector_reserve(&graph->nodes, view->nodes.count);
    for (uint32_t node = 0; node < view->nodes.count; node++)
        vector_push(&graph->nodes, (struct graph_node){.node = node});
    return cost_model_of(view)->cost_nodes(graph);
}

static void release(struct graph *graph)
{
    vector_deinit(&graph->nodes);
    vector_deinit(&graph->edges);
    vector_deinit(&graph->arcs);
}

void graph_deinit(struct graph *graph)
{
    if (graph->unfiltered)
        release(graph->unfiltered);
    free(graph->unfiltered);
    release(graph);
    *graph = (struct graph){0};
}

struct error *graph_find_edges(struct graph *graph, struct edge_choice choice)
{
    graph->edges.count = 0;
    return cost_model_of(graph->view)->find_edges(graph, choice);
}

struct error *graph_bucket_costs(const struct graph *graph, struct buckets buckets,
                                 struct cost **costs)
{
    return cost_model_of(graph->view)->cost_buckets(graph, buckets, costs);
}

bool *graph_mark_nodes(const struct graph *graph, const id_vector *nodes)
{
    bool *marks = NEW_ARRAY(bool, graph->nodes.count);
    vector_foreach (node, nodes)
        marks[*node] = true;
    return marks;
}

void graph_components(const struct graph *graph, const edge_vector *edges,
                      struct components *components)
{
    AUTO_VECTOR link_vector links = {0};
    vector_foreach (edge, edges)
        vector_push(&links, (struct link){edge->caller, edge->callee});
    components_init(components, graph->nodes.count, &links);
}
