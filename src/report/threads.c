#include "report/threads.h"

#include "analysis/time/activity.h"
#include "base/rounding.h"
#include "report/header.h"
#include "report/time_notes.h"

static void deinit(struct report *report)
{
    vector_deinit(&((struct threads_report *)report)->rows);
}

static const char *string_or_null(const struct recording *recording, uint32_t id)
{
    return id ? recording_string(recording, id) : NULL;
}

struct thread_description describe_thread(const struct recording *recording,
                                          const struct thread *thread)
{
    return (struct thread_description){
        .name = string_or_null(recording, thread->name),
        .process_name = string_or_null(recording, thread->process_name),
        .command_line = string_or_null(recording, thread->command_line),
        .pid = thread->pid,
        .tid = thread->tid,
    };
}

struct error *report_open_view_without_base(struct report *report, struct query query,
                                            unsigned needs)
{
    if (query.selection.base.count || window_is_set(&query.settings.base_time))
        report_add_note(report, NOTE_WARNING, "this report leaves out the base");
    query_drop_base(&query);
    return report_open_view(report, &query, needs | VIEW_IGNORES_MEAN);
}

void report_add_header_of_threads(struct report *report)
{
    report_add_header(report, CUM_OF_STACKS);
    if (!is_type_of_waits(report->view.measure.type))
        report_note_doubtful_waits(report);
}

struct thread_function {
    uint32_t thread;
    uint32_t node;
};

static void add_values(struct threads_report *threads, struct thread_table *table)
{
    const struct view *view = &threads->report.view;
    AUTO_FREE uint32_t *entries = thread_table_map(table, view);
    vector_extend(&threads->rows, table->entries.count);
    AUTO_KEY_POOL KEY_POOL(struct thread_function) pairs = {0};
    AUTO_VECTOR value_vector flats = {0};
    AUTO_VECTOR id_vector stack = {0};
    for (size_t i = 0; i < view->samples.count; i++) {
        threads->rows.items[entries[i]].value += view->values.items[i];
        struct thread_function pair = {entries[i],
                                       view_leaf_node(view, &view->samples.items[i], &stack)};
        uint32_t index = key_pool_intern(&pairs, &pair);
        vector_extend(&flats, (size_t)index + 1);
        flats.items[index] += view->values.items[i];
    }
    for (size_t i = 0; i < flats.count; i++) {
        struct thread_row *row = &threads->rows.items[pairs.items[i].thread];
        if (pairs.items[i].node == NO_ID || flats.items[i] < MAX(row->heaviest_value, 1))
            continue;
        const struct report_node *node = report_add_node(&threads->report, pairs.items[i].node);
        if (flats.items[i] > row->heaviest_value || strcmp(node->name, row->heaviest->name) < 0) {
            row->heaviest = node;
            row->heaviest_value = flats.items[i];
        }
    }
}

static void add_times(struct threads_report *threads, struct thread_table *table,
                      const struct activity *activity, const struct view *view)
{
    AUTO_FREE uint32_t *entries = thread_table_map(table, view);
    vector_extend(&threads->rows, table->entries.count);
    double nanoseconds = nanoseconds_per_value(&view->measure);
    for (size_t i = 0; i < view->samples.count; i++) {
        enum thread_state state = activity_state(activity, view, &view->samples.items[i]);
        int64_t *time = &threads->rows.items[entries[i]].times[state];
        *time = round_saturated(*time + (long double)view->values.items[i] * nanoseconds);
    }
}

static int compare_rows(const void *first, const void *second)
{
    const struct thread_row *a = first;
    const struct thread_row *b = second;
    int result = COMPARE(b->value, a->value);
    for (enum thread_state state = STATE_RUNNING; !result && state < THREAD_STATE_COUNT; state++)
        result = COMPARE(b->times[state], a->times[state]);
    result = result ? result : COMPARE(a->thread.pid, b->thread.pid);
    result = result ? result : COMPARE(a->thread.tid, b->thread.tid);
    return result
               ? result
               : strcmp(a->thread.name ? a->thread.name : "", b->thread.name ? b->thread.name : "");
}

struct error *threads_report_create(struct report **report, struct query query, size_t most_rows)
{
    struct threads_report *threads = NEW_REPORT(struct threads_report, report, deinit);
    const struct view *view = &threads->report.view;
    TRY(report_open_view_without_base(*report, query, 0));
    report_add_header_of_threads(*report);
    CLEANUP(activity_deinit) struct activity activity;
    TRY(activity_init(&activity, view));
    threads->knows_runs = activity.runs != NULL;
    threads->knows_waits = activity.waits != NULL;
    threads->value_is_cpu_time = measures_cpu_time(&view->measure, view->recording);

    CLEANUP(thread_table_deinit) struct thread_table table = {0};
    add_values(threads, &table);
    struct activity_views views = activity_views(&activity);
    for (const struct view **timed = views.items; *timed; timed++)
        add_times(threads, &table, &activity, *timed);
    if (table.entries.count == 1 && !thread_is_known(&table.entries.items->thread))
        report_add_note(*report, NOTE_WARNING, "%s does not say which thread a sample is from",
                            view->measure.inputs.items->input->name);
    for (size_t i = 0; i < table.entries.count; i++)
        threads->rows.items[i].thread =
            describe_thread(view->recording, &table.entries.items[i].thread);
    vector_sort(&threads->rows, compare_rows);
    threads->rows.count = report_limit(*report, threads->rows.count, most_rows, "threads");
    return NULL;
}
