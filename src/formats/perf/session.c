#include "formats/perf/session.h"

#include "base/interrupt.h"
#include "base/parallel.h"
#include "formats/perf/columns.h"

enum { STEP_RECORDS = 8192, PREFETCH_DISTANCE = 4 };

/* While some records are acted on, the entries that the previous ones gave go into the ledger. */
struct step {
    struct perf_session *session;
    const struct timed_record *records;
    size_t count;
    struct error *errors[2];
};

void perf_session_init(struct perf_session *session, struct reading *reading)
{
    *session = (struct perf_session){
        .metadata.reading = reading,
        .ledger.reading = reading,
        .queue_limit = STEP_RECORDS,
    };
    machine_init(&session->machine, &session->metadata);
    sample_locator_init(&session->locator, &session->machine);
}

void perf_session_deinit(struct perf_session *session)
{
    ledger_deinit(&session->ledger);
    batch_deinit(&session->located);
    record_queue_deinit(&session->queue);
    losses_deinit(&session->losses);
    sample_locator_deinit(&session->locator);
    machine_deinit(&session->machine);
    metadata_deinit(&session->metadata);
}

static struct error *act_on(struct perf_session *session, const struct record *record)
{
    if (record->type == PERF_RECORD_SAMPLE)
        return locate_sample(&session->locator, record);
    if (record->type == RECORD_CALLCHAIN_DEFERRED)
        return locate_deferred_chain(&session->locator, record);
    return machine_apply(&session->machine, record);
}

static struct error *act_on_all(const struct step *step)
{
    for (size_t i = 0; i < step->count; i++) {
        if (i + PREFETCH_DISTANCE < step->count)
            call_chain_prefetch(&step->session->locator.chain,
                                &step->records[i + PREFETCH_DISTANCE].record);
        TRY(act_on(step->session, &step->records[i].record));
    }
    return NULL;
}

static void run_job(void *context, size_t job)
{
    struct step *step = context;
    step->errors[job] =
        job == 0 ? act_on_all(step) : ledger_enter(&step->session->ledger, &step->session->located);
}

static struct error *act_until(struct perf_session *session, uint64_t time)
{
    record_queue_advance(&session->queue, time);
    session->queue_limit = MAX(STEP_RECORDS, 2 * record_queue_waiting(&session->queue));
    const timed_record_vector *due = &session->queue.due;
    for (size_t done = 0; done < due->count; done += STEP_RECORDS) {
        TRY(interrupt_check());
        struct step step = {session, due->items + done, MIN(due->count - done, STEP_RECORDS)};
        parallel_for(session->located.entries.count ? 2 : 1, run_job, &step);
        TRY(error_first(step.errors[1], step.errors[0]));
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
    /* Unless all records have times, those of the samples are of no use. */
    bool has_time =
        origin.time && origin.time != UINT64_MAX && event_has(origin.event, EVENT_SAMPLE_ID_ALL);
    uint64_t time = has_time ? origin.time : session->settled_time;
    record_queue_add(&session->queue, record, time);
    session->latest_time = MAX(session->latest_time, time);
    if (record_queue_waiting(&session->queue) < session->queue_limit)
        return NULL;
    return act_until(session, session->settled_time);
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
        session->settled_time = session->ignores_rounds ? 0 : session->latest_of_last_round;
        session->latest_of_last_round = session->latest_time;
        return NULL;
    default:
        return metadata_read_record(&session->metadata, record);
    }
}

struct error *perf_session_finish(struct perf_session *session)
{
    TRY(act_until(session, UINT64_MAX));
    sample_locator_finish(&session->locator);
    TRY(ledger_enter(&session->ledger, &session->located));
    TRY(ledger_enter(&session->ledger, &session->locator.batch));

    struct input *input = session->machine.input;
    input->facts.producer = PRODUCER_PERF;
    input->main_module = machine_busiest_program(&session->machine);
    losses_state(&session->losses, &input->facts);
    metadata_complete_modules(&session->metadata);
    return columns_publish(&session->ledger, &session->metadata.events);
}
