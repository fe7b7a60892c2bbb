#include "analysis/graph/cycles.h"

#include "shell/scene.h"

enum { MOST_MEMBERS_SHOWN = 12, INDENT = 2 };

static const char *explain(const struct cycle *cycle)
{
    switch (cycle->kind) {
    case CYCLE_RECURSION:
        return "Real: these functions recurse within one stack.";
    case CYCLE_MERGED_NAMES:
        return cycle->has_lump
                   ? "False: all unnamed code of a module counts as one function. Names "
                     "for it would split the cycle; see `coverage`."
                   : "False: different functions share a name. templates=on and "
                     "overloads=on split it.";
    case CYCLE_MERGED_CONTEXTS:
        return "False: its calls come from different stacks, and none goes all the way round. "
               "call_tree=on or `calltree` splits it.";
    default:
        return "The profile has calls but no stacks, so it cannot tell if they nest. A sampling "
               "profiler would.";
    }
}

static void write_cycle(struct output *output, const struct graph *graph,
                        const struct amounts *amounts, const struct cycle *cycle,
                        size_t most_members)
{
    output_format(output, "\n");
    output_styled(output, cycle->kind == CYCLE_RECURSION ? STYLE_HEADING : STYLE_HOT,
                  cycle_kind_name(cycle->kind));
    output_format(output, ": %s (%s), %zu function%s\n", amount_text(amounts, cycle->value).text,
                  percent_text(amounts, cycle->value).text, cycle->members.count,
                  plural(cycle->members.count));
    if (cycle->kind != CYCLE_RECURSION)
        output_indented(output, INDENT, explain(cycle));
    AUTO_TABLE struct table table = {.layout = "RRL", .name_lines = 2};
    for (size_t i = 0; i < MIN(cycle->members.count, most_members); i++) {
        uint32_t member = cycle->members.items[i];
        table_add_amount(&table, amounts, STYLE_PLAIN, graph->vertices.items[member].cost.cum);
        table_add(&table, STYLE_PLAIN, graph_node(graph, member)->name);
        table_end_row(&table);
    }
    if (cycle->members.count > most_members)
        table_add_line(&table, STYLE_FAINT, "  ... and %zu more; trim=off shows them",
                       cycle->members.count - most_members);
    table_write(&table, output);
}

static void put_cycle(json_t *entry, const struct graph *graph, const struct amounts *amounts,
                      const struct cycle *cycle)
{
    put_text(entry, "kind", cycle_kind_name(cycle->kind));
    json_t *members = put_array(entry, "members");
    vector_foreach (member, &cycle->members)
        json_array_append_new(members, json_text(graph_node(graph, *member)->name));
    put_amount(entry, "value", amounts, cycle->value);
    put_text(entry, "explanation", explain(cycle));
}

static struct error *run(struct request *request)
{
    struct view_settings settings = options_for_view(&request->options);
    settings.granularity = GRANULARITY_FUNCTIONS;
    settings.mean = false;
    AUTO_SCENE struct scene scene = {0};
    CLEANUP(graph_deinit) struct graph graph = {0};
    CLEANUP(cycles_deinit) struct cycles cycles = {0};
    TRY(scene_init_with(&scene, request, &settings, 0, false));
    TRY(graph_init(&graph, &scene.view));
    TRY(graph_find_edges(&graph, (struct edge_choice){.with_arcs = true}));
    TRY(cycles_init(&cycles, &graph));
    TRY(cycles_weigh(&cycles, &graph));

    json_t *report = scene_begin_report(&scene, request, graph.cum_source);
    json_t *list = report ? put_array(report, "cycles") : NULL;
    size_t shown =
        MIN(cycles.all.count, options_for_trimming(&request->options, SIZE_MAX).node_count);
    if (!report && shown < cycles.all.count)
        output_line(&request->output, STYLE_PLAIN, "Showing %zu of %zu cycles", shown,
                    cycles.all.count);
    for (size_t i = 0; i < shown; i++) {
        if (report)
            put_cycle(append_object(list), &graph, &scene.amounts, &cycles.all.items[i]);
        else
            write_cycle(&request->output, &graph, &scene.amounts, &cycles.all.items[i],
                        request->options.trim ? MOST_MEMBERS_SHOWN : SIZE_MAX);
    }
    if (!report && cycles.all.count == 0)
        output_line(&request->output, STYLE_PLAIN, "No cycles");
    return NULL;
}

const struct command cycles_command = {
    .name = "cycles",
    .usage = "[N] [FOCUS] [-IGNORE]",
    .summary = "cycles, real and false",
    .details =
        "A cycle is recursion if one stack goes round it. It is merged_names if it vanishes "
        "when templates and overloads are kept apart, merged_contexts if its calls come from "
        "different stacks, and unknown if there are no stacks. Members come with their cum.",
    .examples = {"cycles", "cycles templates=off overloads=off"},
    .arguments = TAKES_FILTERS,
    .run = run,
};
