#include "report/call_tree.h"
#include "shell/request.h"

static struct error *run(struct request *request)
{
    struct trim_settings trim = options_for_trimming(&request->options, SIZE_MAX);
    struct tree_settings settings = {
        .from_leaves = request->has_switch,
        .folds_recursion = true,
        .least_fraction = trim.node_fraction,
        .most_nodes = trim.node_count,
    };
    return call_tree_report_create(&request->report, request_query(request), settings);
}

const struct command calltree_command = {
    .name = "calltree",
    .usage = "[-up] [N] [FOCUS] [-IGNORE]",
    .summary = "an indented tree of calls",
    .details = "Starts from the roots; with -up it starts from the leaves, and shows who calls "
               "them. Recursion is folded, so that the calls a b a b show as a b. Branches below "
               "nodefraction are left out.",
    .examples = {"calltree", "calltree -up 30", "calltree show_from=^parse$"},
    .arguments = TAKES_FILTERS,
    .switch_name = "-up",
    .renderer = &call_tree_renderer,
    .run = run,
};
