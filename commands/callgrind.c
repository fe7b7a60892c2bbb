#include "render/callgrind_export.h"
#include "shell/scene.h"

static struct error *run(struct request *request)
{
    request->options.granularity = GRANULARITY_FUNCTIONS;
    struct view_settings settings = options_for_export(&request->options);
    AUTO_SCENE struct scene scene = {0};
    CLEANUP(graph_deinit) struct graph graph = {0};
    TRY(scene_init_with(&scene, request, &settings, VIEW_LINES, true));
    TRY(frames_resolve_lines(scene.view.frames, NULL));
    TRY(graph_init(&graph, &scene.view));
    if (graph.cum_source >= CUM_ESTIMATED)
        warning("the profile has no stacks: the costs of calls in this export are estimates");
    return write_callgrind(&request->output, &graph);
}

const struct command callgrind_command = {
    .name = "callgrind",
    .usage = "[FOCUS] [-IGNORE] [> FILE]",
    .summary = "export for KCachegrind",
    .details =
        "Samples are never written as calls. The format needs a count for each call, so where "
        "none was taken it is 1, and the header says so.",
    .examples = {"callgrind > callgrind.out.export"},
    .group = COMMANDS_EXPORTS,
    .arguments = TAKES_FILTERS,
    .run = run,
};
