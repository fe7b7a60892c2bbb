#include "report/call_tree.h"
#include "shell/request.h"
#include "shell/terminal.h"

/* The header, the headings and the next prompt. */
enum { LINES_BESIDE_ROWS = 7, FEWEST_ROWS = 17 };

static size_t rows_on_screen(void)
{
    return MAX(terminal_size().rows, FEWEST_ROWS + LINES_BESIDE_ROWS) - LINES_BESIDE_ROWS;
}

static struct error *run(struct request *request)
{
    const struct options *options = &request->options;
    bool is_abridged = options->trim && !request_wants_json(request);
    bool has_own_limit = options->nodecount >= 0 || options->is_given[OPTION_nodefraction];
    bool fills_screen = is_abridged && request->output.is_terminal && !has_own_limit;
    struct trim_settings trim =
        options_for_trimming(options, fills_screen ? rows_on_screen() : SIZE_MAX);
    struct tree_settings settings = {
        .from_leaves = request->has_switch,
        .folds_recursion = true,
        .least_fraction = trim.node_fraction,
        .most_nodes = is_abridged ? SIZE_MAX : trim.node_count,
    };
    struct abridgement abridgement = {
        .folds_runs = true,
        .discounts_libraries = true,
        .cuts_libraries = !has_own_limit,
        .most_nodes = trim.node_count,
        .counts_roots_twice = fills_screen,
    };
    return call_tree_report_create(&request->report, request_query(request), settings,
                                   is_abridged ? &abridgement : NULL);
}

const struct command calltree_command = {
    .name = "calltree",
    .usage = "[-up] [N] [FOCUS] [-IGNORE]",
    .summary = "an indented tree of calls",
    .details = "Starts from the roots; with -up it starts from the leaves, and shows who calls "
               "them. Recursion is folded, so that the calls a b a b show as a b. A run of frames "
               "that only pass their cost on is one row, unless trim=off. Branches below "
               "nodefraction are left out. Unless you give that or a count, libraries get fewer "
               "rows than your own code, and on a terminal the tree fills one screen.",
    .examples = {"calltree", "calltree -up 30", "calltree show_from=^parse$"},
    .arguments = TAKES_FILTERS,
    .switch_name = "-up",
    .renderer = &call_tree_renderer,
    .run = run,
};
