#include "analysis/graph/matching.h"
#include "render/callers.h"
#include "shell/scene.h"

static struct error *run(struct request *request)
{
    AUTO_SCENE struct scene scene = {0};
    CLEANUP(graph_deinit) struct graph graph = {0};
    AUTO_VECTOR id_vector matching = {0};
    TRY(scene_init(&scene, request, VIEW_ROOTS));
    TRY(graph_init(&graph, &scene.view));
    TRY(find_matching_vertices(&graph, request->pattern, (enum sort_order)request->options.sort,
                               &matching));

    AUTO_FREE bool *is_matching = graph_mark_vertices(&graph, &matching);
    TRY(graph_find_edges(&graph, (struct edge_choice){.touching = is_matching}));
    graph_sort_edges(&graph);
    if (scene_begin_report(&scene, request, graph.cum_source))
        put_callers(request->report, &graph, &scene.amounts, &matching);
    else
        write_callers(&request->output, &graph, &scene.amounts, &matching);
    return NULL;
}

const struct command peek_command = {
    .name = "peek",
    .usage = "PATTERN",
    .summary = "callers and callees",
    .details = "Callers stand above each function and callees below it, with the cost of that call "
               "and its share of the function's cum. Where calls were counted, 1+99 means one call "
               "from outside and 99 from the function itself.",
    .examples = {"peek ^evaluate$", "peek Search"},
    .arguments = TAKES_PATTERN,
    .run = run,
};
