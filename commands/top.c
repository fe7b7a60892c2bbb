#include <inttypes.h>

#include "shell/scene.h"

static void add_calls(struct table *table, const struct scene *scene, const struct vertex *vertex)
{
    /* A filter keeps a part of the time, but all of the calls; and a mean is no sum to divide. */
    const struct view_settings *settings = &scene->view.settings;
    bool has_averages = vertex->calls && !filters_are_active(&settings->filters) && !settings->mean;
    const struct amounts *amounts = &scene->amounts;
    if (vertex->calls)
        table_format(table, STYLE_PLAIN, "%" PRId64, vertex->calls);
    else
        table_add(table, STYLE_PLAIN, "");
    table_add(table, STYLE_PLAIN,
              has_averages ? average_text(amounts, vertex->cost.flat, vertex->calls).text : "");
    table_add(table, STYLE_PLAIN,
              has_averages ? average_text(amounts, vertex->cost.cum, vertex->calls).text : "");
}

static void write_table(struct output *output, const struct scene *scene, const struct graph *graph,
                        const id_vector *rows, size_t all_rows)
{
    const struct amounts *amounts = &scene->amounts;
    AUTO_TABLE struct table table = {.layout = graph->counts_calls ? "RRRRRRRRL" : "RRRRRL",
                                     .name_lines = 2};
    table_add_headings(&table, graph->counts_calls
                                   ? "flat|flat%|sum%|cum|cum%|calls|self/call|total/call|name"
                                   : "flat|flat%|sum%|cum|cum%|name");
    int64_t sum = 0;
    vector_foreach (row, rows) {
        const struct vertex *vertex = &graph->vertices.items[*row];
        sum += vertex->cost.flat;
        table_add_amount(&table, amounts, style_of_share(amount_share(amounts, vertex->cost.flat)),
                         vertex->cost.flat);
        table_add(&table, STYLE_FAINT, percent_text(amounts, sum).text);
        table_add_amount(&table, amounts, STYLE_PLAIN, vertex->cost.cum);
        if (graph->counts_calls)
            add_calls(&table, scene, vertex);
        table_format(&table, STYLE_PLAIN, "%s%s", graph_node(graph, *row)->name,
                     inline_mark(&vertex->cost));
        table_end_row(&table);
    }
    if (rows->count < all_rows)
        output_line(output, STYLE_PLAIN, "Showing %zu of %zu rows", rows->count, all_rows);
    table_write(&table, output);
}

static struct error *run(struct request *request)
{
    AUTO_SCENE struct scene scene = {0};
    CLEANUP(graph_deinit) struct graph graph = {0};
    TRY(scene_init(&scene, request, 0));
    TRY(graph_init(&graph, &scene.view));

    struct trim_settings trim = request_table_trimming(request);
    AUTO_VECTOR id_vector rows = {0};
    graph_rank(&graph, trim.order, trim.drop_negative, &rows);
    size_t all_rows = rows.count;
    rows.count = MIN(rows.count, trim.node_count);
    if (!scene_begin_report(&scene, request, graph.cum_source)) {
        write_table(&request->output, &scene, &graph, &rows, all_rows);
        return NULL;
    }
    json_t *list = put_array(request->report, "rows");
    vector_foreach (row, &rows)
        put_vertex(append_object(list), &graph, *row, &scene.amounts);
    return NULL;
}

const struct command top_command = {
    .name = "top",
    .aliases = {"text"},
    .usage = "[N] [-cum] [FOCUS] [-IGNORE]",
    .summary = "the costliest functions",
    .details = "flat is what a function spends itself, and cum includes all that it calls; "
               "recursion counts once. Calls are shown only where the profile counted them. "
               "Prints 10 rows at the prompt, and all rows in batch use.",
    .examples = {"top30", "top -cum", "top 20 parse -malloc"},
    .arguments = TAKES_FILTERS,
    .run = run,
};
