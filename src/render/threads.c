#include "report/threads.h"

#include <inttypes.h>

#include "base/rounding.h"
#include "render/json_parts.h"
#include "render/text.h"
#include "render/text_parts.h"

/* The kernel keeps 15 bytes of a name, but runtimes give longer ones. */
enum { WIDEST_NAME = 24 };

/* Blocking for less than a tenth of the time on a processor is not worth a row. */
enum { NOTABLE_WAIT_DIVISOR = 10 };

static void add_id(struct table *table, int64_t id)
{
    if (id == UNKNOWN_TASK)
        table_add(table, STYLE_FAINT, "?");
    else
        table_format(table, STYLE_FAINT, "%" PRId64, id);
}

static void add_name(struct table *table, const char *name)
{
    AUTO_BUFFER struct buffer text = {0};
    text_add_shortened(&text, slice_of(name ? name : "?"), WIDEST_NAME);
    table_add(table, STYLE_PLAIN, buffer_text(&text));
}

/* The columns that say something in this report. */
struct columns {
    bool has_value;
    bool has_pid;
    bool has_tid;
    bool has_process;
};

static struct columns choose_columns(const struct threads_report *threads)
{
    struct columns columns = {.has_value = !threads->value_is_cpu_time};
    vector_foreach (row, &threads->rows) {
        const struct thread_description *thread = &row->thread;
        bool is_of_other_process = thread->pid != threads->rows.items->thread.pid;
        columns.has_pid |= is_of_other_process;
        columns.has_tid |= thread->tid != UNKNOWN_TASK;
        columns.has_process |= thread->process_name && thread->name &&
                               !strings_equal(thread->process_name, thread->name);
    }
    columns.has_process &= columns.has_pid;
    return columns;
}

static void add_heading(struct table *table, struct buffer *layout, const char *letter,
                        const char *name)
{
    buffer_add_text(layout, letter);
    table_add(table, STYLE_HEADING, name);
}

static void add_headings(struct table *table, const struct threads_report *threads,
                         struct columns columns, struct buffer *layout)
{
    add_heading(table, layout, "R", columns.has_value ? "value" : "running");
    add_heading(table, layout, "r", "%");
    if (columns.has_value && threads->knows_runs)
        add_heading(table, layout, "R", "running");
    if (threads->knows_waits) {
        add_heading(table, layout, "R", "blocked");
        add_heading(table, layout, "r", "preempted");
    }
    if (columns.has_pid)
        add_heading(table, layout, "R", "pid");
    if (columns.has_tid)
        add_heading(table, layout, "R", "tid");
    if (columns.has_process)
        add_heading(table, layout, "L", "process");
    add_heading(table, layout, "L", "thread");
    add_heading(table, layout, "L", "heaviest");
    table_end_row(table);
}

/* Ends the row. Where the thread waits gets a row of its own, if it has a heaviest function too. */
static void add_functions(struct table *table, const struct report *report,
                          const struct thread_row *row)
{
    bool shows_wait = row->waiting &&
                      row->times[STATE_BLOCKED] > row->times[STATE_RUNNING] / NOTABLE_WAIT_DIVISOR;
    if (row->heaviest)
        table_add_name(table, style_of_node(report, row->heaviest), "", row->heaviest->name, "");
    if (row->heaviest && shows_wait) {
        table_end_row(table);
        for (size_t column = 1; column < strlen(table->layout); column++)
            table_add(table, STYLE_PLAIN, "");
    }
    if (shows_wait)
        table_add_name(table, style_of_node(report, row->waiting), "waits in ", row->waiting->name,
                       "");
    else if (!row->heaviest)
        table_add(table, STYLE_PLAIN, "");
    table_end_row(table);
}

static void add_row(struct table *table, const struct threads_report *threads,
                    struct columns columns, const struct thread_row *row)
{
    const struct amounts *amounts = &threads->report.amounts;
    table_add_amount(table, amounts, style_of_share(amount_share(amounts, row->value)), row->value);
    if (columns.has_value && threads->knows_runs)
        table_add(table, STYLE_PLAIN, duration_text(row->times[STATE_RUNNING]).text);
    if (threads->knows_waits) {
        table_add(table, STYLE_PLAIN, duration_text(row->times[STATE_BLOCKED]).text);
        table_add(table, STYLE_PLAIN, duration_text(row->times[STATE_PREEMPTED]).text);
    }
    if (columns.has_pid)
        add_id(table, row->thread.pid);
    if (columns.has_tid)
        add_id(table, row->thread.tid);
    if (columns.has_process)
        add_name(table, row->thread.process_name);
    add_name(table, row->thread.name);
    add_functions(table, &threads->report, row);
}

/* A line for each process with a command line, or for the only one. Those are too long for a
 * column. */
static void write_processes(struct output *output, const struct threads_report *threads,
                            struct columns columns)
{
    AUTO_KEY_POOL KEY_POOL(int64_t) pids = {0};
    AUTO_TABLE struct table table = {.layout = "lL"};
    vector_foreach (row, &threads->rows) {
        const struct thread_description *thread = &row->thread;
        size_t known = pids.count;
        if (thread->pid == UNKNOWN_TASK || (columns.has_pid && !thread->command_line) ||
            key_pool_intern(&pids, &thread->pid) < known)
            continue;
        const char *name = thread->command_line ? thread->command_line : thread->process_name;
        table_format(&table, STYLE_FAINT, "Process %" PRId64, thread->pid);
        table_add_code(&table, STYLE_PLAIN, "", name ? name : "");
        table_end_row(&table);
    }
    table_write(&table, output);
}

static void write_text(struct output *output, const struct report *report)
{
    const struct threads_report *threads = (const struct threads_report *)report;
    struct columns columns = choose_columns(threads);
    AUTO_BUFFER struct buffer layout = {0};
    AUTO_TABLE struct table table = {0};
    add_headings(&table, threads, columns, &layout);
    table.layout = buffer_text(&layout);
    vector_foreach (row, &threads->rows)
        add_row(&table, threads, columns, row);
    write_header(output, report);
    table_write(&table, output);
    write_processes(output, threads, columns);
}

static void put_row(struct json *json, const struct threads_report *threads,
                    const struct thread_row *row)
{
    const struct amounts *amounts = &threads->report.amounts;
    const int64_t *times = row->times;
    json_begin_object(json, NULL);
    json_put_text(json, "name", row->thread.name);
    json_put_integer_if(json, "pid", row->thread.pid != UNKNOWN_TASK, row->thread.pid);
    json_put_integer_if(json, "tid", row->thread.tid != UNKNOWN_TASK, row->thread.tid);
    json_put_text(json, "process", row->thread.process_name);
    json_put_text(json, "command_line", row->thread.command_line);
    json_put_amount(json, "value", amounts, row->value);
    json_put_integer_if(json, "cpu", threads->knows_runs, times[STATE_RUNNING]);
    json_put_integer_if(
        json, OFF_CPU_TYPE, threads->knows_waits,
        round_saturated((long double)times[STATE_BLOCKED] + times[STATE_PREEMPTED]));
    json_put_integer_if(json, "blocked", threads->knows_waits, times[STATE_BLOCKED]);
    json_put_integer_if(json, "preempted", threads->knows_waits, times[STATE_PREEMPTED]);
    json_put_text(json, "heaviest", row->heaviest ? row->heaviest->name : NULL);
    json_put_amount(json, "heaviest_flat", amounts, row->heaviest_value);
    json_put_text(json, "waits_in", row->waiting ? row->waiting->name : NULL);
    json_end_object(json);
}

static void put_json(struct json *json, const struct report *report)
{
    const struct threads_report *threads = (const struct threads_report *)report;
    json_put_summary(json, report);
    json_begin_array(json, "rows");
    vector_foreach (row, &threads->rows)
        put_row(json, threads, row);
    json_end_array(json);
}

const struct renderer threads_renderer = {write_text, put_json};
