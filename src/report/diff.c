#include "report/diff.h"

#include "report/header.h"

static struct error *check_threshold(const struct comparison *comparison,
                                     const struct amounts *amounts, double max_regression)
{
    const struct comparison_row *worst = NULL;
    int64_t growth = 0;
    vector_foreach (row, &comparison->rows) {
        if (row->flat.significance != CHANGE_IS_NOISE && change_amount(row->flat) > growth) {
            worst = row;
            growth = change_amount(row->flat);
        }
    }
    if (max_regression < 0 || !worst ||
        (double)growth * 100 <= max_regression * (double)amounts->total)
        return NULL;
    return error_create(
        ERROR_FAILED, "%s grew by %s, %s of the base, which is over max_regression=%g", worst->name,
        amount_text(amounts, growth).text, percent_text(amounts, growth).text, max_regression);
}

static void drop_rows_that_shrank(struct comparison *comparison, enum sort_order order)
{
    size_t kept = 0;
    vector_foreach (row, &comparison->rows) {
        if (change_amount(order == SORT_CUM ? row->cum : row->flat) >= 0)
            comparison->rows.items[kept++] = *row;
    }
    comparison->rows.count = kept;
}

static struct diff_row make_row(struct report *report, const struct comparison_row *compared)
{
    struct diff_row row = {*report_add_node(report, compared->node), compared->flat, compared->cum};
    /* A row that joins several nodes has a name of its own. */
    if (compared->name != row.node.name)
        row.node.name = arena_copy(&report->storage, slice_of(compared->name));
    return row;
}

struct error *diff_report_create(struct report **report, struct query query,
                                 struct trim_settings trim, double max_regression)
{
    struct diff_report *diff = NEW_REPORT(struct diff_report, report, NULL);
    const struct view *view = &diff->report.view;
    CLEANUP(comparison_deinit) struct comparison comparison = {0};
    TRY(report_open_view(*report, &query, VIEW_COMPARISON));
    TRY(comparison_init(&comparison, view, trim.order));
    report_add_header(*report, view_cum_source(view));
    diff->report.failed_check = check_threshold(&comparison, &diff->report.amounts, max_regression);
    diff->report.summary.total = view->side_totals[false];
    diff->base_total = view->side_totals[true];
    diff->order = trim.order;

    if (trim.drop_negative)
        drop_rows_that_shrank(&comparison, trim.order);
    diff->row_count = report_limit(*report, comparison.rows.count, trim.node_count, "rows");
    diff->rows = REPORT_ARRAY(*report, struct diff_row, diff->row_count);
    for (size_t i = 0; i < diff->row_count; i++)
        diff->rows[i] = make_row(*report, &comparison.rows.items[i]);
    return NULL;
}
