#include "render/flame.h"

#include "render/tree_report.h"
#include "shell/scene.h"

static struct error *run(struct request *request)
{
    struct output *output = &request->output;
    const char *suffix = output->path ? strrchr(output->path, '.') : NULL;
    bool is_svg = suffix && strcasecmp(suffix, ".svg") == 0;
    if (suffix && (strcasecmp(suffix, ".png") == 0 || strcasecmp(suffix, ".pdf") == 0))
        return error_create(ERROR_FAILED, "flame writes text, or SVG to a file that ends in .svg");
    struct tree_settings settings = {
        .from_leaves = request->has_switch,
        .folds_recursion = !is_svg,
        .least_fraction = flame_least_fraction(output, is_svg),
        .most_branches = SIZE_MAX,
    };
    AUTO_SCENE struct scene scene = {0};
    CLEANUP(call_tree_deinit) struct call_tree tree = {0};
    TRY(scene_init(&scene, request, VIEW_ROOTS | VIEW_STACKS));
    TRY(call_tree_init(&tree, &scene.view, &settings));
    if (is_svg) {
        write_flame_svg(&output->text, &scene.view, &tree, &scene.amounts);
        return NULL;
    }
    json_t *report = scene_begin_report(&scene, request, view_cum_source(&scene.view));
    if (report) {
        put_call_tree(report, &scene.view, &tree, &scene.amounts);
        return NULL;
    }
    if (scene.view.has_base)
        output_line(output, STYLE_PLAIN, FLAME_COMPARISON_NOTE);
    write_flame(output, &scene.view, &tree, &scene.amounts);
    return NULL;
}

const struct command flame_command = {
    .name = "flame",
    .usage = "[-up] [FOCUS] [-IGNORE] [> FILE.svg]",
    .summary = "a flame graph",
    .details =
        "Each bar is as wide as its cum, with what it calls below it, and repeats folded. To "
        "zoom in, use a focus or show_from. A file that ends in .svg gets a standalone "
        "picture, with a tooltip on each bar.",
    .examples = {"flame", "flame show_from=^parse$", "flame > flame.svg"},
    .arguments = TAKES_FILTERS,
    .switch_name = "-up",
    .run = run,
};
