#include "formats/perf/losses.h"

#include "formats/perf/sample_fields.h"

/* PERF_RECORD_MISC_LOST_SAMPLES_BPF: the user's --filter dropped these samples on purpose. */
enum { MISC_FILTERED_OUT = 1 << 15 };

static struct error *add_to(uint64_t *sum, uint64_t amount, const struct record *record)
{
    if (amount > INT64_MAX - *sum)
        return error_context(overflow_error(), "at byte %zu", record->offset);
    *sum += amount;
    return NULL;
}

static struct error *add_throttling(struct losses *losses, const struct record *record,
                                    struct byte_reader *reader)
{
    uint64_t time = read_u64(reader);
    read_u64(reader); /* the id, which inherited events share */
    uint32_t stream = key_pool_intern(&losses->streams, &(uint64_t){read_u64(reader)});
    vector_extend(&losses->throttled_since, stream + 1);
    uint64_t since = losses->throttled_since.items[stream];
    bool is_start = record->type == PERF_RECORD_THROTTLE;
    losses->throttled_since.items[stream] = is_start ? time : 0;
    losses->throttlings += is_start;
    if (is_start || !since || time < since)
        return NULL;
    return add_to(&losses->throttled_time, time - since, record);
}

struct error *losses_add(struct losses *losses, const struct events *events,
                         const struct record *record)
{
    struct byte_reader reader = record_reader(record);
    if (record->type == PERF_RECORD_LOST) {
        read_u64(&reader); /* the id */
        TRY(add_to(&losses->overflowed, read_u64(&reader), record));
    } else if (record->type == RECORD_AUXTRACE_ERROR) {
        losses->trace_errors++;
    } else if (record->type != PERF_RECORD_LOST_SAMPLES) {
        TRY(add_throttling(losses, record, &reader));
    } else if (!(record->misc & MISC_FILTERED_OUT)) {
        /* The kernel's records have a time, and the totals that perf adds have none. */
        struct origin origin;
        TRY(record_origin(events, record, &origin));
        TRY(add_to(origin.time ? &losses->dropped : &losses->closing_totals, read_u64(&reader),
                   record));
    }
    return record_check(record, &reader);
}

void losses_state(const struct losses *losses, struct facts *facts)
{
    facts->lost_samples = losses->dropped + MAX(losses->overflowed, losses->closing_totals);
    facts->trace_errors = losses->trace_errors;
    facts->throttlings = losses->throttlings;
    facts->throttled_time = (int64_t)losses->throttled_time;
}

void losses_deinit(struct losses *losses)
{
    key_pool_deinit(&losses->streams);
    vector_deinit(&losses->throttled_since);
}
