#include "render/flame.h"
#include "report/call_tree.h"
#include "shell/request.h"

static bool has_suffix(const char *path, const char *suffix)
{
    const char *last_dot = path ? strrchr(path, '.') : NULL;
    return last_dot && strcasecmp(last_dot, suffix) == 0;
}

static struct error *run(struct request *request)
{
    const char *path = request->output.path;
    if (has_suffix(path, ".png") || has_suffix(path, ".pdf"))
        return error_create(ERROR_FAILED, "flame writes text, or SVG to a file that ends in .svg");
    struct tree_settings settings = {
        .from_leaves = request->has_switch,
        .folds_recursion = true,
        .most_nodes = SIZE_MAX,
    };
    if (has_suffix(path, ".svg")) {
        request->renderer = &flame_svg_renderer;
        settings.folds_recursion = false;
        settings.least_fraction = flame_svg_least_fraction();
    } else if (request_wants_json(request)) {
        /* JSON has no width to fill, so it is trimmed by nodefraction, as `calltree` is. */
        request->renderer = &call_tree_renderer;
        settings.least_fraction = options_for_trimming(&request->options, SIZE_MAX).node_fraction;
    } else {
        settings.least_fraction = flame_least_fraction(&request->output);
    }
    return call_tree_report_create(&request->report, request_query(request), settings);
}

const struct command flame_command = {
    .name = "flame",
    .usage = "[-up] [FOCUS] [-IGNORE] [> FILE.svg]",
    .summary = "a flame graph",
    .details = "Each bar is as wide as its cum, and has its callees below it. Recursion is folded. "
               "To zoom in, use a focus or show_from. A file that ends in .svg gets a standalone "
               "picture, with a tooltip on each bar.",
    .examples = {"flame", "flame show_from=^parse$", "flame > flame.svg"},
    .arguments = TAKES_FILTERS,
    .switch_name = "-up",
    .renderer = &flame_renderer,
    .run = run,
};
