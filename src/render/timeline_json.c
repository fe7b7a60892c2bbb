#include <math.h>

#include "render/json_parts.h"
#include "render/timeline.h"
#include "report/timeline.h"

static void put_values(struct json *json, const struct timeline_report *timeline, const char *key,
                       const int64_t *values)
{
    json_begin_array(json, key);
    for (size_t slot = 0; slot < timeline->axis.slot_count; slot++)
        json_put_amount(json, NULL, &timeline->report.amounts, values[slot]);
    json_end_array(json);
}

static void put_times(struct json *json, const struct timeline_report *timeline, const char *key,
                      const int64_t *times)
{
    if (!times) {
        json_put_null(json, key);
        return;
    }
    json_begin_array(json, key);
    for (size_t slot = 0; slot < timeline->axis.slot_count; slot++)
        json_put_integer(json, NULL, times[slot]);
    json_end_array(json);
}

static void put_threads(struct json *json, const struct timeline_report *timeline)
{
    json_begin_array(json, "threads");
    vector_foreach (row, &timeline->threads) {
        json_begin_object(json, NULL);
        json_put_text(json, "name", row->thread.name);
        json_put_integer_if(json, "pid", row->thread.pid != UNKNOWN_TASK, row->thread.pid);
        json_put_integer_if(json, "tid", row->thread.tid != UNKNOWN_TASK, row->thread.tid);
        json_put_integer(json, "count", (int64_t)row->member_count);
        put_values(json, timeline, "values", row->values);
        for (enum thread_state state = STATE_RUNNING; state < THREAD_STATE_COUNT; state++)
            put_times(json, timeline, thread_state_name(state), row->times[state]);
        json_end_object(json);
    }
    json_end_array(json);
}

static void put_functions(struct json *json, const struct timeline_report *timeline)
{
    json_begin_array(json, "functions");
    vector_foreach (row, &timeline->functions) {
        json_begin_object(json, NULL);
        json_put_node(json, &timeline->report, row->node);
        put_values(json, timeline, "values", row->values);
        json_end_object(json);
    }
    json_end_array(json);
}

static void put_phases(struct json *json, const struct timeline_report *timeline)
{
    json_begin_array(json, "phases");
    vector_foreach (row, &timeline->phases) {
        json_begin_object(json, NULL);
        json_put_text(json, "time", row->window);
        json_put_integer(json, "start", row->phase.interval.start);
        json_put_integer(json, "end", row->phase.interval.end);
        json_put_real(json, "busy_cores",
                      row->phase.busy_cores < 0 ? (double)NAN : row->phase.busy_cores);
        json_put_text(json, "function", row->typical ? row->typical->name : NULL);
        json_put_text(json, "waits_in", row->waiting ? row->waiting->name : NULL);
        json_end_object(json);
    }
    json_end_array(json);
}

static void put_dumps(struct json *json, const struct timeline_report *timeline)
{
    json_begin_array(json, "snapshots");
    vector_foreach (dump, &timeline->dumps) {
        json_begin_object(json, NULL);
        json_put_integer(json, "number", dump->member.number);
        json_put_text(json, "file", dump->file);
        json_put_integer_if(json, "time", dump->member.has_clock, dump->member.position);
        json_put_integer(json, "first_bucket", (int64_t)dump->slots.first);
        json_end_object(json);
    }
    json_end_array(json);
}

void timeline_put_json(struct json *json, const struct report *report)
{
    const struct timeline_report *timeline = (const struct timeline_report *)report;
    const struct axis *axis = &timeline->axis;
    json_put_summary(json, report);
    json_put_integer_if(json, "start", !axis->is_series, axis->interval.start);
    json_put_integer_if(json, "bucket", !axis->is_series, axis->slot_length);
    put_values(json, timeline, "values", timeline->totals);
    put_threads(json, timeline);
    put_functions(json, timeline);
    put_phases(json, timeline);
    if (axis->is_series)
        put_dumps(json, timeline);
}
