#include "render/flame.h"
#include "base/path.h"
#include "report/call_tree.h"
#include "shell/request.h"

static struct error *run(struct request *request)
{
    struct tree_settings settings = {
        .from_leaves = request->has_switch,
        .folds_recursion = true,
        .most_nodes = SIZE_MAX,
    };
    struct abridgement abridgement = {.folds_runs = request->options.trim, .most_nodes = SIZE_MAX};
    const char *path = request->output.path;
    if (path && strcasecmp(path_extension(path), ".svg") == 0) {
        request->renderer = &flame_svg_renderer;
        settings.folds_recursion = request->options.trim;
        settings.least_fraction = flame_svg_least_fraction();
    } else if (request_wants_json(request)) {
        /* JSON has no width to fill, so it is trimmed by nodefraction, as `calltree` is. */
        settings.least_fraction = options_for_trimming(&request->options, SIZE_MAX).node_fraction;
        return call_tree_report_create(&request->report, request_query(request), settings, NULL);
    } else {
        settings.least_fraction = flame_least_fraction(&request->output);
    }
    return call_tree_report_create(&request->report, request_query(request), settings,
                                   &abridgement);
}

const struct command flame_command = {
    .name = "flame",
    .usage = "[-up] [FOCUS] [-IGNORE] [> FILE.svg]",
    .summary = "a flame graph",
    .details = "Each bar is as wide as its cum, and has its callees below it. Your own code is in "
               "warm colours. Recursion is folded, and so is a run of frames that only pass their "
               "cost on, unless trim=off. "
               "To zoom in, use a focus or show_from. A file that ends in .svg gets a standalone "
               "picture, which zooms and searches in a browser. Against a base, a bar is as wide "
               "as both runs together, and only a change beyond noise has a colour.",
    .examples = {"flame", "flame show_from=^parse$", "flame > flame.svg"},
    .arguments = TAKES_FILTERS,
    .switch_name = "-up",
    .extensions = {".svg"},
    .renderer = &flame_renderer,
    .run = run,
};
