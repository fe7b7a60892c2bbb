#include "analysis/graph/arc_graph.h"

#include "analysis/graph/stack_edges.h"
#include "base/memory.h"

struct error *graph_gather_arcs(struct graph *graph)
{
    const struct view *view = graph->view;
    CLEANUP(edge_set_deinit) struct edge_set found = {0};
    int64_t all_calls = 0;
    int64_t all_values = view->measure.magnitude;
    vector_foreach (arc, &view->arcs) {
        if (__builtin_add_overflow(all_calls, arc->calls, &all_calls) ||
            __builtin_add_overflow(all_values, arc->value, &all_values))
            return overflow_error();
        uint32_t caller_step = view_outermost_step(view, arc->caller);
        uint32_t callee_step = view_outermost_step(view, arc->callee);
        uint32_t caller = view->steps.items[caller_step].node;
        uint32_t callee = view->steps.items[callee_step].node;
        if (caller == callee && !steps_recurse(view, caller_step, callee_step))
            continue;
        int64_t calls = graph->counts_calls ? arc->calls : 0;
        struct edge *edge = edge_set_intern(&found, caller, callee);
        edge->calls += calls;
        edge->value += arc->value;
        edge->is_ever_called = true;
        edge->reenters |= arc->reenters;
        struct vertex *vertices = graph->vertices.items;
        vertices[callee].calls += calls;
        vertices[callee].self_calls += caller == callee ? calls : 0;
        vertices[caller].cost.is_ever_called = vertices[callee].cost.is_ever_called = true;
    }
    graph->arcs = found.edges;
    found.edges = (edge_vector){0};
    return NULL;
}

/* gprof's way: a cycle counts as one function, and a function's cost is shared among its callers by
 * their calls. Components are numbered callees first. */
static void share_out_by_calls(struct graph *graph, const struct components *components)
{
    const uint32_t *component_of = components->of_vertex;
    AUTO_FREE int64_t *costs = NEW_ARRAY(int64_t, components->count);
    AUTO_FREE int64_t *entries = NEW_ARRAY(int64_t, components->count);
    vector_foreach (arc, &graph->arcs) {
        if (component_of[arc->caller] != component_of[arc->callee])
            entries[component_of[arc->callee]] += arc->calls;
        else if (arc->caller != arc->callee)
            graph->cum_source = CUM_ESTIMATED_BY_CYCLES;
    }
    CLEANUP(grouping_deinit) struct grouping outgoing;
    grouping_init_by(&outgoing, graph->vertices.count, &graph->arcs, caller);
    for (size_t i = 0; i < graph->vertices.count; i++) {
        uint32_t vertex = components->members.items[i];
        struct cost *cost = &graph->vertices.items[vertex].cost;
        struct id_list arcs = grouping_items(&outgoing, vertex);
        for (size_t j = 0; j < arcs.count; j++) {
            struct edge *arc = &graph->arcs.items[arcs.items[j]];
            uint32_t callee = component_of[arc->callee];
            if (callee != component_of[vertex] && entries[callee])
                arc->value = (int64_t)((long double)costs[callee] * arc->calls / entries[callee]);
            cost->cum += arc->value;
        }
        costs[component_of[vertex]] += cost->cum;
    }
}

static bool knows_levels(const struct view *view)
{
    bool knows = !view->naming.merges;
    vector_foreach (source, &view->measure.sources)
        knows &= source->input->arcs_have_levels;
    return knows;
}

/* The costs under calls are recorded. Those of a function's deeper levels lie within its first
 * level's; where levels are not told apart, no member of a cycle can cost more than enters it. */
static void add_recorded_costs(struct graph *graph, const struct components *components)
{
    const struct view *view = graph->view;
    const uint32_t *component_of = components->of_vertex;
    struct vertex *vertices = graph->vertices.items;
    bool has_levels = knows_levels(view);
    AUTO_FREE int64_t *ceilings = NEW_ARRAY(int64_t, components->count);
    vector_foreach (vertex, &graph->vertices)
        ceilings[component_of[vertex->node]] += vertex->cost.flat;

    graph->cum_source = CUM_OF_RECORDED_CALLS;
    vector_foreach (arc, &view->arcs) {
        uint32_t caller = view_outermost_node(view, arc->caller);
        uint32_t callee = view_outermost_node(view, arc->callee);
        if (caller == callee)
            continue;
        vertices[caller].cost.cum += arc->value;
        if (component_of[caller] != component_of[callee])
            ceilings[component_of[caller]] += arc->value;
        else if (!has_levels)
            graph->cum_source = CUM_ESTIMATED;
        if (has_levels && arc->reenters)
            vertices[callee].cost.cum -= arc->value;
    }
    vector_foreach (vertex, &graph->vertices) {
        int64_t ceiling = MIN(ceilings[component_of[vertex->node]], view->measure.total);
        vertex->cost.cum = MAX(MIN(vertex->cost.cum, ceiling), vertex->cost.flat);
    }
    vector_foreach (arc, &graph->arcs)
        arc->value =
            MIN(arc->value, MIN(vertices[arc->caller].cost.cum, vertices[arc->callee].cost.cum));
}

void graph_propagate_along_arcs(struct graph *graph)
{
    CLEANUP(components_deinit) struct components components;
    graph_components(graph, &graph->arcs, &components);
    if (graph->view->measure.sources.items[0].input->arcs_have_values)
        add_recorded_costs(graph, &components);
    else
        share_out_by_calls(graph, &components);
}

int64_t *graph_values_of_call_sites(const struct graph *graph)
{
    const struct view *view = graph->view;
    CLEANUP(edge_set_deinit) struct edge_set edges = {0};
    vector_foreach (arc, &graph->arcs)
        *edge_set_intern(&edges, arc->caller, arc->callee) = *arc;
    int64_t *values = NEW_ARRAY(int64_t, view->arcs.count);
    for (size_t i = 0; i < view->arcs.count; i++) {
        const struct view_arc *arc = &view->arcs.items[i];
        const struct edge *edge = edge_set_find(&edges, view_outermost_node(view, arc->caller),
                                                view_outermost_node(view, arc->callee));
        if (view->measure.sources.items[arc->source].input->arcs_have_values)
            values[i] = arc->value;
        else if (edge && edge->calls)
            values[i] = (int64_t)((long double)edge->value * arc->calls / edge->calls);
    }
    return values;
}
