#include "report/call_tree.h"

#include "report/header.h"

static void deinit(struct report *report)
{
    call_tree_deinit(&((struct call_tree_report *)report)->tree);
}

struct error *call_tree_report_create(struct report **report, struct query query,
                                      struct tree_settings settings)
{
    struct call_tree_report *result = NEW_REPORT(struct call_tree_report, report, deinit);
    const struct view *view = &result->report.view;
    struct call_tree *tree = &result->tree;
    TRY(report_open_view(*report, &query, VIEW_ROOTS | VIEW_STACKS | VIEW_REFUSES_MEAN));
    TRY(call_tree_init(tree, view, &settings));
    result->title = describe_subject(*report);
    report_add_header(*report, view_cum_source(view));
    vector_foreach (row, &tree->nodes)
        report_add_node(*report, row->node);
    if (tree->is_cut && settings.most_nodes == SIZE_MAX)
        report_note_trimmed(*report, "Branches below %s are left out",
                            amount_text(&result->report.amounts, tree->cutoff).text);
    else if (tree->is_cut)
        report_note_trimmed(*report, "Showing the %zu heaviest branches", tree->nodes.count);
    return NULL;
}
