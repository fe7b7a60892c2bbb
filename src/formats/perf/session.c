#include "formats/perf/session.h"

#include "base/interrupt.h"
#include "base/parallel.h"
#include "formats/perf/columns.h"
#include "formats/perf/waits.h"

enum { CHUNK_RECORDS = 8192, CHUNK_BYTES = 4 << 20, PREFETCH_DISTANCE = 4 };

/* While one thread acts on a chunk of records, another merges the samples of the chunk before. */
struct chunk {
    struct perf_session *session;
    const struct timed_record *records;
    size_t count;
    struct error *errors[2];
};

void perf_session_init(struct perf_session *session, struct recording_builder *builder,
                       size_t expected_bytes)
{
    *session = (struct perf_session){
        .metadata.builder = builder,
        .merger.builder = builder,
        .queue_limit = CHUNK_RECORDS,
    };
    machine_init(&session->machine, &session->metadata);
    sample_locator_init(&session->locator, &session->machine, expected_bytes);
}

void perf_session_deinit(struct perf_session *session)
{
    merger_deinit(&session->merger);
    batch_deinit(&session->located);
    record_queue_deinit(&session->queue);
    switch_records_deinit(&session->switch_records);
    losses_deinit(&session->losses);
    sample_locator_deinit(&session->locator);
    machine_deinit(&session->machine);
    metadata_deinit(&session->metadata);
}

static struct byte_reader native_reader(const void *bytes, size_t size)
{
    return byte_reader_of((struct slice){bytes, size}, BYTE_ORDER == BIG_ENDIAN);
}

void perf_session_add_event(struct perf_session *session, const struct perf_event_attr *attr,
                            const char *name, const uint64_t *ids, size_t id_count)
{
    struct events *events = &session->metadata.events;
    struct byte_reader reader = native_reader(attr, sizeof *attr);
    events_read_attr(events, &reader);
    events_add_ids(events, native_reader(ids, id_count * sizeof *ids));
    metadata_name_event(&session->metadata, &vector_last(&events->list), slice_of(name));
}

static struct error *act_on(struct perf_session *session, const struct record *record)
{
    if (record->type == PERF_RECORD_SAMPLE)
        return locate_sample(&session->locator, record);
    if (record->type == RECORD_CALLCHAIN_DEFERRED)
        return locate_deferred_chain(&session->locator, record);
    if (is_switch_or_exit(record))
        return switch_records_add(&session->switch_records, &session->machine, record);
    return machine_apply(&session->machine, record);
}

static struct error *act_on_all(const struct chunk *chunk)
{
    for (size_t i = 0; i < chunk->count; i++) {
        if (i + PREFETCH_DISTANCE < chunk->count)
            call_chain_prefetch(&chunk->session->locator.chain,
                                &chunk->records[i + PREFETCH_DISTANCE].record);
        TRY(act_on(chunk->session, &chunk->records[i].record));
    }
    return NULL;
}

static void run_job(void *context, size_t job)
{
    struct chunk *chunk = context;
    chunk->errors[job] = job == 0 ? act_on_all(chunk)
                                  : merger_add(&chunk->session->merger, &chunk->session->located);
}

static struct error *act_until(struct perf_session *session, uint64_t time)
{
    record_queue_advance(&session->queue, time);
    session->queued_bytes = 0;
    session->acted_until = time;
    session->queue_limit = MAX(CHUNK_RECORDS, 2 * record_queue_waiting(&session->queue));
    const timed_record_vector *due = &session->queue.due;
    for (size_t done = 0; done < due->count; done += CHUNK_RECORDS) {
        TRY(interrupt_check());
        struct chunk chunk = {session, due->items + done, MIN(due->count - done, CHUNK_RECORDS)};
        parallel_for(session->located.samples.count ? 2 : 1, run_job, &chunk);
        TRY(error_first(chunk.errors[1], chunk.errors[0]));
        struct batch emptied = session->located;
        session->located = session->locator.batch;
        session->locator.batch = emptied;
    }
    return NULL;
}

static struct error *enqueue(struct perf_session *session, const struct record *record)
{
    struct origin origin;
    TRY(record_origin(&session->metadata.events, record, &origin));
    if (UNLIKELY(session->metadata.events.record_switches))
        switch_records_watch(&session->switch_records, record, &origin);
    /* Samples can be put in order with the other records only if those have times too. */
    bool has_time =
        origin.time && origin.time != UINT64_MAX && event_has(origin.event, EVENT_SAMPLE_ID_ALL);
    uint64_t time = has_time ? origin.time : session->settled_time;
    record_queue_add(&session->queue, record, time);
    session->latest_time = MAX(session->latest_time, time);
    session->queued_bytes += record->body.size;
    /* Records with stack copies are large, and the pages of their file are soon given back. */
    bool is_large = session->queued_bytes > CHUNK_BYTES && session->queue_limit == CHUNK_RECORDS &&
                    session->settled_time > session->acted_until;
    if (!is_large && record_queue_waiting(&session->queue) < session->queue_limit)
        return NULL;
    return act_until(session, session->settled_time);
}

void perf_session_end_round(struct perf_session *session)
{
    session->settled_time = session->ignores_rounds ? 0 : session->latest_of_last_round;
    session->latest_of_last_round = session->latest_time;
}

struct error *perf_session_settle(struct perf_session *session, uint64_t time)
{
    session->settled_time = time;
    TRY(act_until(session, time));
    return merger_add(&session->merger, &session->located);
}

static struct error *note_gap_in_switches(struct perf_session *session, const struct record *record)
{
    struct origin origin;
    TRY(record_origin(&session->metadata.events, record, &origin));
    switch_records_watch(&session->switch_records, record, &origin);
    return NULL;
}

struct error *perf_session_add(struct perf_session *session, const struct record *record)
{
    bool records_switches = session->metadata.events.record_switches;
    if (records_switches && record->type == PERF_RECORD_LOST)
        TRY(note_gap_in_switches(session, record));
    if (is_switch_or_exit(record))
        return records_switches ? enqueue(session, record) : NULL;
    switch (record->type) {
    case PERF_RECORD_SAMPLE:
    case PERF_RECORD_MMAP:
    case PERF_RECORD_MMAP2:
    case PERF_RECORD_COMM:
    case PERF_RECORD_FORK:
    case PERF_RECORD_KSYMBOL:
    case RECORD_CALLCHAIN_DEFERRED:
        return enqueue(session, record);
    case PERF_RECORD_LOST:
    case PERF_RECORD_LOST_SAMPLES:
    case PERF_RECORD_THROTTLE:
    case PERF_RECORD_UNTHROTTLE:
    case RECORD_AUXTRACE_ERROR:
        return losses_add(&session->losses, &session->metadata.events, record);
    case RECORD_FINISHED_ROUND:
        perf_session_end_round(session);
        return NULL;
    default:
        return metadata_read_record(&session->metadata, record);
    }
}

struct error *perf_session_finish(struct perf_session *session)
{
    TRY(act_until(session, UINT64_MAX));
    sample_locator_finish(&session->locator);
    TRY(merger_add(&session->merger, &session->located));
    TRY(merger_add(&session->merger, &session->locator.batch));

    struct input *input = session->machine.builder->input;
    input->facts.producer = PRODUCER_PERF;
    input->main_module = machine_busiest_program(&session->machine);
    losses_state(&session->losses, &input->facts);
    metadata_complete_modules(&session->metadata, &session->machine.files);
    TRY(columns_publish(&session->merger, &session->metadata));
    switch_records_finish(&session->switch_records, &session->metadata, &session->losses);
    return add_wait_columns(session->machine.builder, &session->switch_records.switches);
}
