#include "report/tags.h"

#include "report/header.h"

static void deinit(struct report *report)
{
    struct tags_report *tags = (struct tags_report *)report;
    vector_deinit(&tags->rows);
    vector_deinit(&tags->sums);
}

static int compare_by_key_then_weight(const void *first, const void *second, void *recording)
{
    const struct label_sum *a = first;
    const struct label_sum *b = second;
    int result = strcmp(recording_string(recording, a->label.key),
                        recording_string(recording, b->label.key));
    if (!result)
        result = COMPARE(llabs(b->value), llabs(a->value));
    if (!result)
        result = COMPARE(a->label.number, b->label.number);
    return result ? result
                  : strcmp(recording_string(recording, a->label.text),
                           recording_string(recording, b->label.text));
}

static void sum_labels(const struct view *view, label_sum_vector *sums)
{
    size_t set_count = blob_pool_count(&view->recording->label_sets);
    AUTO_FREE int64_t *by_set = NEW_ARRAY(int64_t, set_count);
    for (size_t i = 0; i < view->samples.count; i++)
        by_set[view->samples.items[i].labels] += view->values.items[i];

    AUTO_KEY_POOL KEY_POOL(struct label) seen = {0};
    /* By label: the last set that added to its sum. A set that repeats a label counts once. */
    AUTO_VECTOR id_vector last_sets = {0};
    for (uint32_t set = 1; set < set_count; set++) {
        struct labels labels = recording_labels(view->recording, set);
        for (size_t i = 0; by_set[set] && i < labels.count; i++) {
            if (!view_shows_label(view, &labels.items[i]))
                continue;
            uint32_t id = key_pool_intern(&seen, &labels.items[i]);
            vector_extend(sums, (size_t)id + 1);
            vector_extend(&last_sets, (size_t)id + 1);
            sums->items[id].label = labels.items[i];
            sums->items[id].value += last_sets.items[id] == set ? 0 : by_set[set];
            last_sets.items[id] = set;
        }
    }
    vector_sort_with(sums, compare_by_key_then_weight, view->recording);
}

struct error *tags_report_create(struct report **report, struct query query, size_t most_values)
{
    struct tags_report *tags = NEW_REPORT(struct tags_report, report, deinit);
    const struct view *view = &tags->report.view;
    /* No frame is shown, so debug information need not be read. */
    query.settings.no_inlines = true;
    TRY(report_open_view(*report, &query, VIEW_IGNORES_MEAN));
    report_add_header(*report, CUM_OF_STACKS);
    sum_labels(view, &tags->sums);

    const struct label_sum *sums = tags->sums.items;
    for (size_t first = 0, end = 0; first < tags->sums.count; first = end) {
        while (end < tags->sums.count && sums[end].label.key == sums[first].label.key)
            end++;
        struct tag_row row = {
            .key = recording_string(view->recording, sums[first].label.key),
            .values = sums + first,
            .value_count = MIN(end - first, most_values),
        };
        row.omitted_count = end - first - row.value_count;
        tags->report.is_trimmed |= row.omitted_count > 0;
        vector_push(&tags->rows, row);
    }
    return NULL;
}
