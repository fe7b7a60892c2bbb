#include "render/tree_report.h"
#include "shell/scene.h"

static struct error *run(struct request *request)
{
    struct trim_settings trim = options_for_trimming(&request->options, SIZE_MAX);
    struct tree_settings settings = {
        .from_leaves = request->has_switch,
        .folds_recursion = true,
        .least_fraction = trim.node_fraction,
        .most_branches = trim.node_count,
    };
    AUTO_SCENE struct scene scene = {0};
    CLEANUP(call_tree_deinit) struct call_tree tree = {0};
    TRY(scene_init(&scene, request, VIEW_ROOTS | VIEW_STACKS));
    TRY(call_tree_init(&tree, &scene.view, &settings));

    json_t *report = scene_begin_report(&scene, request, view_cum_source(&scene.view));
    if (report) {
        put_call_tree(report, &scene.view, &tree, &scene.amounts);
        return NULL;
    }
    if (tree.is_cut && trim.node_count == SIZE_MAX)
        output_line(&request->output, STYLE_PLAIN, "Branches below %s are left out",
                    amount_text(&scene.amounts, tree.cutoff).text);
    else if (tree.is_cut)
        output_line(&request->output, STYLE_PLAIN, "Showing the %zu heaviest branches",
                    tree.branches.count);
    write_call_tree(&request->output, &scene.view, &tree, &scene.amounts);
    return NULL;
}

const struct command calltree_command = {
    .name = "calltree",
    .usage = "[-up] [N] [FOCUS] [-IGNORE]",
    .summary = "an indented tree of calls",
    .details =
        "Starts from the roots; with -up it starts from the leaves, and shows who calls them. "
        "Repeats, such as a b a b, are folded. Branches below nodefraction are left out.",
    .examples = {"calltree", "calltree -up 30", "calltree show_from=^parse$"},
    .arguments = TAKES_FILTERS,
    .switch_name = "-up",
    .run = run,
};
