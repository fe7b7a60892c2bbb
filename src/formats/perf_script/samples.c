#include "formats/perf_script/samples.h"

#include "base/memory.h"
#include "formats/perf/events.h"
#include "formats/perf/pmu_sums.h"
#include "formats/perf/waits.h"
#include "profile/units.h"

/* Linux can be built for no more. */
enum { MOST_CPUS = 8192 };

static void attribute_to_thread(struct script_samples *samples, const struct sample_header *header,
                                struct sample *sample)
{
    struct recording_builder *builder = samples->builder;
    uint32_t name = builder_intern_string(builder, header->thread);
    if (!name && header->pid < 0 && header->tid < 0)
        return;
    struct thread_key key = {header->pid, header->tid, header->tid < 0 ? name : 0};
    uint32_t index = key_pool_intern(&samples->threads, &key);
    if (index == builder->input->threads.count) {
        builder_add_thread(builder, (struct thread){.pid = key.pid, .tid = key.tid});
        vector_push(&samples->thread_labels, 0);
    }
    struct thread *thread = &builder->input->threads.items[index];
    uint32_t *labels = &samples->thread_labels.items[index];
    if (!*labels || thread->name != name) {
        thread->name = name;
        *labels = builder_intern_thread_labels(builder, index + 1, NAME_THEN_IDS);
    }
    sample->thread = index + 1;
    sample->labels = *labels;
}

static void attribute(struct script_samples *samples, const struct sample_header *header,
                      struct sample *sample)
{
    attribute_to_thread(samples, header, sample);
    if (header->cpu >= 0 && header->cpu < MOST_CPUS)
        sample->labels =
            builder_add_cpu_label(samples->builder, sample->labels, (uint32_t)header->cpu);
}

/* Notes the line's time, and gives that of the line before it from the same processor. */
static int64_t advance_clock(struct script_samples *samples, const struct sample_header *header)
{
    size_t cpu = header->cpu >= 0 && header->cpu < MOST_CPUS ? (size_t)header->cpu + 1 : 0;
    vector_extend(&samples->last_times, cpu + 1);
    int64_t last = samples->last_times.items[cpu];
    if (header->has_time && header->time <= LATEST_TIME) {
        samples->last_times.items[cpu] = (int64_t)header->time;
        samples->switches.end = MAX(samples->switches.end, (int64_t)header->time);
    }
    return last;
}

/* The text is "PERF_RECORD_SWITCH OUT preempt", "PERF_RECORD_EXIT(7:8):(1:1)" and so on. */
static bool parse_switch(struct slice text, enum switch_kind *kind)
{
    struct slice record = {0};
    struct slice direction = {0};
    struct slice detail = {0};
    slice_take_word(&text, &record);
    slice_take_word(&text, &direction);
    slice_take_word(&text, &detail);
    if (slice_starts_with(record, "PERF_RECORD_EXIT"))
        *kind = SWITCH_EXIT;
    else if (!slice_starts_with(record, "PERF_RECORD_SWITCH"))
        return false;
    else if (slice_equals(direction, "OUT"))
        *kind = slice_equals(detail, "preempt") ? SWITCH_OUT_PREEMPTED : SWITCH_OUT_BLOCKED;
    else
        *kind = SWITCH_IN;
    return *kind != SWITCH_IN || slice_equals(direction, "IN");
}

void script_samples_add_record(struct script_samples *samples, const struct sample_header *header)
{
    struct slice text = header->event.size
                            ? slice_between(header->event.data, slice_end(header->rest))
                            : header->rest;
    int64_t last = advance_clock(samples, header);
    int64_t time = time_for_log(header->time);
    if (slice_starts_with(text, "PERF_RECORD_LOST") && time > 0)
        vector_push(&samples->switches.gaps, (struct interval){MIN(last, time - 1), time});
    enum switch_kind kind;
    if (!header->has_time || header->tid <= 0 || !parse_switch(text, &kind))
        return;
    samples->has_cpu_wide_switches |= slice_starts_with(text, "PERF_RECORD_SWITCH_CPU_WIDE");
    samples->has_exits |= kind == SWITCH_EXIT;
    struct sample sample = {0};
    attribute(samples, header, &sample);
    switches_add(&samples->switches,
                 (struct thread_switch){time, sample.thread, sample.labels, kind});
}

static bool is_clock(struct slice event)
{
    return slice_starts_with(event, "cpu-clock") || slice_starts_with(event, "task-clock");
}

static struct error *read_header(struct script_samples *samples, const struct sample_header *header,
                                 struct script_sample *sample)
{
    struct slice event = header->event.size ? header->event : slice_of("samples");
    bool has_period = header->period >= 0;
    bool is_time = has_period && (is_clock(event) || slice_starts_with(event, OFF_CPU_EVENT_NAME));
    size_t column;
    TRY(builder_find_column(samples->builder, event, is_time ? "nanoseconds" : "count", &column));
    *sample = (struct script_sample){
        .column = (uint32_t)column,
        .value = has_period ? header->period : 1,
        .time = header->has_time ? time_for_log(header->time) : NO_TIME,
    };
    attribute(samples, header, &sample->sample);
    advance_clock(samples, header);
    return NULL;
}

static struct error *add(struct script_samples *samples, struct script_sample sample,
                         struct id_list stack)
{
    struct recording_builder *builder = samples->builder;
    samples->deepest = MAX(samples->deepest, stack.count);
    vector_extend(&samples->has_callers, builder->input->columns.count);
    samples->has_callers.items[sample.column] |= stack.count > 1;
    TRY(builder_intern_stack(builder, stack, &sample.sample.stack));
    struct timed_sample raw = {sample.time, sample.value,
                               builder_intern_sample(builder, sample.sample)};
    return column_add_raw(&builder->input->columns.items[sample.column], raw);
}

struct error *script_samples_add(struct script_samples *samples, const struct sample_header *header,
                                 struct id_list stack)
{
    struct script_sample sample;
    TRY(read_header(samples, header, &sample));
    return add(samples, sample, stack);
}

struct error *script_samples_defer(struct script_samples *samples,
                                   const struct sample_header *header, struct id_list known_part,
                                   uint64_t cookie)
{
    struct deferred_sample deferred = {.known_part =
                                           blob_pool_intern_ids(&samples->known_parts, known_part)};
    TRY(read_header(samples, header, &deferred.sample));
    uint32_t index = key_pool_intern(&samples->cookies, &cookie);
    if (index == samples->last_deferred.count)
        vector_push(&samples->last_deferred, NO_ID);
    deferred.previous = samples->last_deferred.items[index];
    samples->last_deferred.items[index] = (uint32_t)samples->deferred.count;
    vector_push(&samples->deferred, deferred);
    return NULL;
}

static struct error *add_deferred(struct script_samples *samples, struct deferred_sample *deferred,
                                  struct id_list user_part)
{
    samples->stack.count = 0;
    id_vector_append(&samples->stack, blob_pool_ids(&samples->known_parts, deferred->known_part));
    id_vector_append(&samples->stack, user_part);
    deferred->known_part = NO_ID;
    deferred->sample.sample.lacks_user_frames = user_part.count == 0;
    return add(samples, deferred->sample, id_list_of(&samples->stack));
}

struct error *script_samples_complete(struct script_samples *samples, uint64_t cookie,
                                      struct id_list user_part)
{
    uint32_t index = key_pool_find(&samples->cookies, &cookie);
    if (index == NO_ID)
        return NULL;
    for (uint32_t *last = &samples->last_deferred.items[index]; *last != NO_ID;) {
        struct deferred_sample *deferred = &samples->deferred.items[*last];
        *last = deferred->previous;
        TRY(add_deferred(samples, deferred, user_part));
    }
    return NULL;
}

/* Counts the samples that came `interval` after their thread's previous one, to within 10%. */
static size_t count_intervals(const struct input *input, const struct column *column,
                              int64_t interval)
{
    AUTO_FREE int64_t *last_times = NEW_ARRAY(int64_t, input->threads.count + 1);
    size_t count = 0;
    for (struct sample_log_cursor cursor = sample_log_start(&column->log);
         sample_log_next(&cursor);) {
        int64_t *last = &last_times[input->samples.items[cursor.entry.sample].thread];
        int64_t gap = cursor.entry.time - *last;
        count += gap >= interval - interval / 10 && gap <= interval + interval / 10;
        *last = cursor.entry.time;
    }
    return count;
}

/* For a recording with --no-period and -F, perf prints the frequency where the period belongs. The
 * times of the samples show which of the two the number is. */
static struct error *correct_frequency(struct recording_builder *builder, struct column *column)
{
    enum { HIGHEST_FREQUENCY = 100000, SHORTEST_TIMER_PERIOD = 10000, FEWEST_INTERVALS = 4 };
    int64_t printed = column->period;
    if (printed <= 0 || printed > HIGHEST_FREQUENCY)
        return NULL;
    int64_t period = NANOSECONDS_PER_SECOND / printed;
    size_t as_frequency = count_intervals(builder->input, column, period);
    if (as_frequency < FEWEST_INTERVALS)
        return NULL;
    if (unit_find(recording_string(builder->recording, column->unit)) &&
        is_clock(blob_pool_get(&builder->recording->strings, column->type))) {
        size_t as_period =
            count_intervals(builder->input, column, MAX(printed, SHORTEST_TIMER_PERIOD));
        return as_frequency > 2 * as_period ? column_set_period(column, period) : NULL;
    }
    if (printed == 1 || 2 * as_frequency <= column->log.count)
        return NULL;
    /* The kernel varied the period to keep the frequency, so the number of events is not known. */
    column->unit = builder_intern_text(builder, "samples");
    return column_set_period(column, 1);
}

/* The text names only threads, but a process goes by the name of its first thread. */
static void name_processes(const struct script_samples *samples)
{
    struct input *input = samples->builder->input;
    vector_foreach (thread, &input->threads) {
        struct thread_key key = {.pid = thread->pid, .tid = thread->pid};
        uint32_t first = key_pool_find(&samples->threads, &key);
        if (first != NO_ID)
            thread->process_name = input->threads.items[first].name;
    }
}

struct error *script_samples_finish(struct script_samples *samples)
{
    struct recording_builder *builder = samples->builder;
    vector_foreach (deferred, &samples->deferred) {
        if (deferred->known_part != NO_ID)
            TRY(add_deferred(samples, deferred, (struct id_list){0}));
    }
    name_processes(samples);
    for (size_t i = 0; i < samples->has_callers.count; i++) {
        struct column *column = &builder->input->columns.items[i];
        column->lacks_call_chains = samples->deepest > 1 && !samples->has_callers.items[i];
        TRY(correct_frequency(builder, column));
    }
    TRY(add_pmu_sums(builder));
    /* On a whole machine, the last switch of a thread that exits looks like the start of a wait. */
    if ((samples->has_cpu_wide_switches && !samples->has_exits) || builder->input->facts.damage)
        samples->switches.end = 0;
    return add_wait_columns(builder, &samples->switches);
}

void script_samples_deinit(struct script_samples *samples)
{
    key_pool_deinit(&samples->threads);
    vector_deinit(&samples->thread_labels);
    vector_deinit(&samples->deferred);
    key_pool_deinit(&samples->cookies);
    vector_deinit(&samples->last_deferred);
    blob_pool_deinit(&samples->known_parts);
    vector_deinit(&samples->stack);
    vector_deinit(&samples->has_callers);
    switches_deinit(&samples->switches);
    vector_deinit(&samples->last_times);
}
