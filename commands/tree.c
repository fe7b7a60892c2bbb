#include "render/callers.h"
#include "shell/scene.h"

enum { USUAL_FUNCTIONS = 80 };

static struct error *run(struct request *request)
{
    AUTO_SCENE struct scene scene = {0};
    CLEANUP(graph_deinit) struct graph graph = {0};
    CLEANUP(trimming_deinit) struct trimming trimming = {0};
    struct trim_settings trim = options_for_trimming(&request->options, USUAL_FUNCTIONS);
    TRY(scene_init(&scene, request, VIEW_ROOTS));
    TRY(graph_init(&graph, &scene.view));
    TRY(graph_trim(&graph, &trim, &trimming));

    struct output *output = &request->output;
    if (scene_begin_report(&scene, request, graph.cum_source)) {
        put_callers(request->report, &graph, &scene.amounts, &trimming.kept);
        return NULL;
    }
    if (trimming.is_cut)
        output_line(output, STYLE_PLAIN, "Showing %zu of %zu functions", trimming.kept.count,
                    trimming.vertex_count);
    write_callers(output, &graph, &scene.amounts, &trimming.kept);
    return NULL;
}

const struct command tree_command = {
    .name = "tree",
    .usage = "[N] [-cum] [FOCUS] [-IGNORE]",
    .summary = "peek for all functions",
    .details = "Like peek, for every function that trimming keeps. A call marked (indirect) passes "
               "through functions that are not shown.",
    .examples = {"tree", "tree 20 -cum"},
    .arguments = TAKES_FILTERS,
    .run = run,
};
