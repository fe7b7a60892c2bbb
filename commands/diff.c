#include "analysis/renumbered.h"
#include "shell/scene.h"

static void put_change(json_t *row, const char *const keys[3], const struct amounts *amounts,
                       struct change change)
{
    put_amount(row, keys[0], amounts, change.before);
    put_amount(row, keys[1], amounts, change.after);
    json_object_set_new(row, keys[2],
                        change.significance == CHANGE_CANNOT_BE_JUDGED
                            ? json_null()
                            : json_boolean(change.significance == CHANGE_IS_SIGNIFICANT));
}

static void put_rows(json_t *report, const struct scene *scene, const comparison *rows)
{
    static const char *const flat_keys[] = {"before", "after", "significant"};
    static const char *const cum_keys[] = {"cum_before", "cum_after", "cum_significant"};
    const struct view *view = &scene->view;
    put_amount(report, "base_total", &scene->amounts, view->side_totals[true]);
    put_amount(report, "total", &scene->amounts, view->side_totals[false]);
    json_t *list = put_array(report, "rows");
    vector_foreach (row, rows) {
        json_t *entry = append_object(list);
        put_node(entry, view, &view->nodes.items[row->node]);
        put_change(entry, flat_keys, &scene->amounts, row->flat);
        put_change(entry, cum_keys, &scene->amounts, row->cum);
    }
}

static void write_rows(struct output *output, const struct scene *scene, const comparison *rows,
                       bool by_cum)
{
    static const char *const verdicts[] = {"noise", "", "unknown"};
    const struct amounts *amounts = &scene->amounts;
    AUTO_TABLE struct table table = {.layout = "RRRRLL", .name_lines = 2};
    table_add_headings(&table, by_cum ? "cum before|after|change|of base||name"
                                      : "flat before|after|change|of base||name");
    vector_foreach (row, rows) {
        struct change change = by_cum ? row->cum : row->flat;
        int64_t amount = change_amount(change);
        enum style style = amount > 0 ? STYLE_BAD : STYLE_GOOD;
        style = change.significance == CHANGE_IS_NOISE ? STYLE_FAINT : style;
        table_add(&table, STYLE_PLAIN, amount_text(amounts, change.before).text);
        table_add(&table, STYLE_PLAIN, amount_text(amounts, change.after).text);
        table_add(&table, style, change_text(amounts, amount).text);
        const char *sign = amount > 0 ? "+" : "-";
        table_format(&table, style, "%s%s", amount ? sign : "", percent_text(amounts, amount).text);
        table_add(&table, STYLE_FAINT, amount ? verdicts[change.significance] : "");
        table_add(&table, STYLE_PLAIN, scene->view.nodes.items[row->node].name);
        table_end_row(&table);
    }
    table_write(&table, output);
}

static struct error *check_threshold(const struct scene *scene, const comparison *rows,
                                     double most_percent)
{
    const struct comparison_row *worst = NULL;
    vector_foreach (row, rows) {
        if (row->flat.significance != CHANGE_IS_NOISE &&
            change_amount(row->flat) > (worst ? change_amount(worst->flat) : 0))
            worst = row;
    }
    int64_t growth = worst ? change_amount(worst->flat) : 0;
    if (most_percent < 0 || !worst ||
        (double)growth * 100 <= most_percent * (double)scene->amounts.total)
        return NULL;
    return error_create(
        ERROR_FAILED, "%s grew by %s, %s of the base, which is over max_regression=%g",
        scene->view.nodes.items[worst->node].name, amount_text(&scene->amounts, growth).text,
        percent_text(&scene->amounts, growth).text, most_percent);
}

static struct error *run(struct request *request)
{
    struct trim_settings trim = request_table_trimming(request);
    if (request->options.mean)
        return error_create(ERROR_FAILED, "diff compares sums; set mean=off");
    AUTO_SCENE struct scene scene = {0};
    TRY(scene_init(&scene, request, 0));
    if (!scene.view.has_base)
        return error_create(ERROR_FAILED,
                            "there is nothing to compare with: use `base FILE` or -diff_base FILE");
    scene.amounts.total = scene.view.total = scene.view.side_totals[true];
    AUTO_VECTOR comparison rows = {0};
    TRY(compare_with_base(&scene.view, trim.order, &rows));
    if (view_join_renumbered(&scene.view, &rows)) {
        rows.count = 0;
        TRY(compare_with_base(&scene.view, trim.order, &rows));
    }
    request->verdict = check_threshold(&scene, &rows, request->options.max_regression);

    size_t kept = 0;
    vector_foreach (row, &rows) {
        if (!trim.drop_negative ||
            change_amount(trim.order == SORT_CUM ? row->cum : row->flat) >= 0)
            rows.items[kept++] = *row;
    }
    rows.count = MIN(kept, trim.node_count);
    json_t *report = scene_begin_report(&scene, request, view_cum_source(&scene.view));
    if (report) {
        put_rows(report, &scene, &rows);
        return NULL;
    }
    if (rows.count < kept)
        output_line(&request->output, STYLE_PLAIN, "Showing %zu of %zu rows", rows.count, kept);
    write_rows(&request->output, &scene, &rows, trim.order == SORT_CUM);
    return NULL;
}

const struct command diff_command = {
    .name = "diff",
    .usage = "[N] [-cum] [FOCUS] [-IGNORE]",
    .summary = "changes against the base",
    .details =
        "Functions are matched by name, across builds and formats. A change is marked as noise "
        "unless it exceeds three standard deviations of the sample counts behind it. With "
        "max_regression=, it fails if a function's flat grew by more than that percentage of "
        "the base's total, and not by noise.",
    .examples = {"base before.prof; diff", "diff -cum 20", "diff max_regression=2"},
    .arguments = TAKES_FILTERS,
    .run = run,
};
