#include "formats/perf/session.h"

#include "base/interrupt.h"
#include "base/memory.h"

void perf_session_init(struct perf_session *session, struct reading *reading)
{
    *session = (struct perf_session){.metadata.reading = reading};
    machine_init(&session->machine, &session->metadata);
    tally_init(&session->tally, &session->machine);
}

static void release(struct queued_record *entry)
{
    if (entry->record.is_transient)
        free((void *)entry->record.body.data);
    entry->record.is_transient = false;
}

void perf_session_deinit(struct perf_session *session)
{
    vector_foreach (entry, &session->queue)
        release(entry);
    vector_deinit(&session->queue);
    losses_deinit(&session->losses);
    tally_deinit(&session->tally);
    machine_deinit(&session->machine);
    metadata_deinit(&session->metadata);
}

static struct error *act_on(struct perf_session *session, const struct record *record)
{
    if (record->type == PERF_RECORD_SAMPLE)
        return tally_add_sample(&session->tally, record);
    if (record->type == RECORD_CALLCHAIN_DEFERRED)
        return tally_add_deferred_chain(&session->tally, record);
    return machine_apply(&session->machine, record);
}

static int compare_entries(const void *left, const void *right)
{
    const struct queued_record *a = left;
    const struct queued_record *b = right;
    return a->time != b->time ? COMPARE(a->time, b->time) : COMPARE(a->arrival, b->arrival);
}

/* Samples change nothing that other samples depend on, so most rounds need no sorting. */
static bool needs_sorting(const struct perf_session *session, uint64_t until)
{
    vector_foreach (entry, &session->queue) {
        if (entry->record.type != PERF_RECORD_SAMPLE && entry->time <= until)
            return true;
    }
    return false;
}

static struct error *act_until(struct perf_session *session, uint64_t time)
{
    enum { RECORDS_PER_INTERRUPT_CHECK = 4096 };
    if (needs_sorting(session, time))
        vector_sort(&session->queue, compare_entries);
    size_t kept = 0;
    for (size_t i = 0; i < session->queue.count; i++) {
        struct queued_record *entry = &session->queue.items[i];
        if (i % RECORDS_PER_INTERRUPT_CHECK == 0)
            TRY(interrupt_check());
        if (entry->time <= time) {
            TRY(act_on(session, &entry->record));
            release(entry);
        } else {
            struct queued_record waiting = *entry;
            entry->record.is_transient = false;
            session->queue.items[kept++] = waiting;
        }
    }
    session->queue.count = kept;
    return NULL;
}

static struct error *enqueue(struct perf_session *session, const struct record *record)
{
    struct origin origin;
    TRY(record_origin(&session->metadata.events, record, &origin));
    if (!origin.time || origin.time == UINT64_MAX || !event_has(origin.event, EVENT_SAMPLE_ID_ALL))
        return act_on(session, record);

    struct queued_record entry = {*record, origin.time, session->arrivals++};
    if (record->is_transient)
        entry.record.body.data =
            memcpy(allocate(record->body.size, 1), record->body.data, record->body.size);
    vector_push(&session->queue, entry);
    session->latest_time = MAX(session->latest_time, origin.time);
    return NULL;
}

static struct error *finish_round(struct perf_session *session)
{
    if (session->ignores_rounds)
        return NULL;
    uint64_t settled = session->settled_time;
    session->settled_time = session->latest_time;
    return act_until(session, settled);
}

struct error *perf_session_add(struct perf_session *session, const struct record *record)
{
    switch (record->type) {
    case PERF_RECORD_SAMPLE:
    case PERF_RECORD_MMAP:
    case PERF_RECORD_MMAP2:
    case PERF_RECORD_COMM:
    case PERF_RECORD_FORK:
    case RECORD_CALLCHAIN_DEFERRED:
        return enqueue(session, record);
    case PERF_RECORD_LOST:
    case PERF_RECORD_LOST_SAMPLES:
    case PERF_RECORD_THROTTLE:
    case PERF_RECORD_UNTHROTTLE:
        return losses_add(&session->losses, &session->metadata.events, record);
    case RECORD_FINISHED_ROUND:
        return finish_round(session);
    default:
        return metadata_read_record(&session->metadata, record);
    }
}

struct error *perf_session_finish(struct perf_session *session)
{
    TRY(act_until(session, UINT64_MAX));
    struct input *input = session->machine.input;
    input->facts.producer = PRODUCER_PERF;
    input->main_module = machine_busiest_program(&session->machine);
    losses_state(&session->losses, &input->facts);
    metadata_complete_modules(&session->metadata);
    return tally_finish(&session->tally);
}
