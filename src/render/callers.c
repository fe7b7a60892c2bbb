#include "render/callers.h"

#include <inttypes.h>

enum direction { CALLERS, CALLEES };

struct neighbourhood {
    const struct graph *graph;
    const struct amounts *amounts;
    struct grouping edges[2]; /* by direction */
};

static struct neighbourhood neighbourhood_of(const struct graph *graph,
                                             const struct amounts *amounts)
{
    struct neighbourhood result = {graph, amounts};
    grouping_init_by(&result.edges[CALLERS], graph->vertices.count, &graph->edges, callee);
    grouping_init_by(&result.edges[CALLEES], graph->vertices.count, &graph->edges, caller);
    return result;
}

static void neighbourhood_deinit(struct neighbourhood *around)
{
    grouping_deinit(&around->edges[CALLERS]);
    grouping_deinit(&around->edges[CALLEES]);
}

static uint32_t far_end(const struct edge *edge, enum direction direction)
{
    return direction == CALLERS ? edge->caller : edge->callee;
}

static bool calls_itself(const struct neighbourhood *around, uint32_t vertex)
{
    struct id_list edges = grouping_items(&around->edges[CALLEES], vertex);
    for (size_t i = 0; i < edges.count; i++) {
        if (around->graph->edges.items[edges.items[i]].callee == vertex)
            return true;
    }
    return false;
}

static void add_edge_rows(struct table *table, const struct neighbourhood *around, uint32_t vertex,
                          enum direction direction)
{
    const struct graph *graph = around->graph;
    struct amounts of_vertex = *around->amounts;
    of_vertex.total = graph->vertices.items[vertex].cost.cum;
    struct id_list edges = grouping_items(&around->edges[direction], vertex);
    /* As in gprof, a call into a cycle bears the cost of all its members. */
    if (edges.count && graph->cum_source == CUM_ESTIMATED_BY_CYCLES)
        of_vertex.total = MAX(of_vertex.total, graph->edges.items[edges.items[0]].value);
    for (size_t i = 0; i < edges.count; i++) {
        const struct edge *edge = &graph->edges.items[edges.items[i]];
        if (edge->caller == edge->callee)
            continue;
        table_add(table, STYLE_PLAIN, "");
        table_add(table, STYLE_PLAIN, "");
        table_add_amount(table, &of_vertex, STYLE_PLAIN, edge->value);
        if (graph->counts_calls)
            table_format(table, STYLE_PLAIN, "%" PRId64, edge->calls);
        table_format(table, STYLE_PLAIN, "  %s %s%s%s", direction == CALLERS ? "from" : "  to",
                     graph_node(graph, far_end(edge, direction))->name,
                     edge->is_ever_called ? "" : " (inline)",
                     edge->is_indirect ? " (indirect)" : "");
        table_end_row(table);
    }
}

static void add_own_row(struct table *table, const struct neighbourhood *around, uint32_t index)
{
    const struct vertex *vertex = &around->graph->vertices.items[index];
    table_add_amount(table, around->amounts, STYLE_HEADING, vertex->cost.flat);
    table_add_amount(table, around->amounts, STYLE_HEADING, vertex->cost.cum);
    if (vertex->self_calls)
        table_format(table, STYLE_HEADING, "%" PRId64 "+%" PRId64,
                     vertex->calls - vertex->self_calls, vertex->self_calls);
    else if (vertex->calls)
        table_format(table, STYLE_HEADING, "%" PRId64, vertex->calls);
    else if (around->graph->counts_calls)
        table_add(table, STYLE_PLAIN, "");
    table_format(table, STYLE_HEADING, "%s%s", graph_node(around->graph, index)->name,
                 calls_itself(around, index) ? " (recursive)" : "");
    table_end_row(table);
}

void write_callers(struct output *output, const struct graph *graph, const struct amounts *amounts,
                   const id_vector *vertices)
{
    CLEANUP(neighbourhood_deinit) struct neighbourhood around = neighbourhood_of(graph, amounts);
    AUTO_TABLE struct table table = {.layout = graph->counts_calls ? "RRRRRL" : "RRRRL",
                                     .name_lines = 2};
    table_add_headings(&table, graph->counts_calls ? "flat|flat%|cum|cum%|calls|name"
                                                   : "flat|flat%|cum|cum%|name");
    vector_foreach (vertex, vertices) {
        if (vertex != vertices->items)
            table_end_row(&table);
        add_edge_rows(&table, &around, *vertex, CALLERS);
        add_own_row(&table, &around, *vertex);
        add_edge_rows(&table, &around, *vertex, CALLEES);
    }
    table_write(&table, output);
}

static void put_edges(json_t *list, const struct neighbourhood *around, uint32_t vertex,
                      enum direction direction)
{
    const struct graph *graph = around->graph;
    struct id_list edges = grouping_items(&around->edges[direction], vertex);
    for (size_t i = 0; i < edges.count; i++) {
        const struct edge *edge = &graph->edges.items[edges.items[i]];
        if (edge->caller == edge->callee)
            continue;
        json_t *entry = append_object(list);
        put_text(entry, "name", graph_node(graph, far_end(edge, direction))->name);
        put_amount(entry, "value", around->amounts, edge->value);
        put_integer_if(entry, "calls", graph->counts_calls, edge->calls);
        put_boolean(entry, "inlined", !edge->is_ever_called);
        put_boolean(entry, "indirect", edge->is_indirect);
    }
}

void put_callers(json_t *report, const struct graph *graph, const struct amounts *amounts,
                 const id_vector *vertices)
{
    CLEANUP(neighbourhood_deinit) struct neighbourhood around = neighbourhood_of(graph, amounts);
    json_t *functions = put_array(report, "functions");
    vector_foreach (vertex, vertices) {
        json_t *function = append_object(functions);
        put_vertex(function, graph, *vertex, amounts);
        put_boolean(function, "recursive", calls_itself(&around, *vertex));
        put_integer_if(function, "self_calls", graph->counts_calls,
                       graph->vertices.items[*vertex].self_calls);
        put_edges(put_array(function, "callers"), &around, *vertex, CALLERS);
        put_edges(put_array(function, "callees"), &around, *vertex, CALLEES);
    }
}
