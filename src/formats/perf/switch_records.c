#include "formats/perf/switch_records.h"

/* The kernel writes a LOST record only once the buffer has room again, so the loss began at some
 * time after the buffer's previous record. */
void switch_records_watch(struct switch_records *records, const struct record *record,
                          const struct origin *origin)
{
    int64_t time = (int64_t)MIN(origin->time, LATEST_TIME);
    if (time == 0 || time == LATEST_TIME) {
        if (record->type == PERF_RECORD_LOST)
            vector_push(&records->switches.gaps, (struct interval){0, INT64_MAX});
        return;
    }
    uint32_t ring = key_pool_intern(&records->rings, (&(struct ring_key){origin->id, origin->cpu}));
    vector_extend(&records->last_times, (size_t)ring + 1);
    int64_t *last = &records->last_times.items[ring];
    if (record->type == PERF_RECORD_LOST)
        vector_push(&records->switches.gaps, (struct interval){MIN(*last, time - 1), time});
    *last = time;
    records->switches.end = MAX(records->switches.end, time);
}

static enum switch_kind kind_of(const struct record *record)
{
    if (record->type == PERF_RECORD_EXIT)
        return SWITCH_EXIT;
    if (!(record->misc & PERF_RECORD_MISC_SWITCH_OUT))
        return SWITCH_IN;
    return record->misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT ? SWITCH_OUT_PREEMPTED
                                                              : SWITCH_OUT_BLOCKED;
}

struct error *switch_records_add(struct switch_records *records, struct machine *machine,
                                 const struct record *record)
{
    struct origin origin;
    TRY(record_origin(&machine->metadata->events, record, &origin));
    records->is_cpu_wide |= record->type == PERF_RECORD_SWITCH_CPU_WIDE;
    if (record->type == PERF_RECORD_EXIT) {
        struct byte_reader reader = record_reader(record);
        origin.pid = read_u32(&reader);
        read_u32(&reader); /* the parent */
        origin.tid = read_u32(&reader);
        TRY(record_check(record, &reader));
    }
    /* Every processor's idle task has the id 0, and a thread that has been reaped has none. */
    if (origin.tid == 0 || origin.tid == NO_PID || origin.time == 0)
        return NULL;
    struct sample sample = {0};
    machine_attribute(machine, machine_task(machine, origin.pid, origin.tid), origin.cpu, &sample);
    switches_add(&records->switches,
                 (struct thread_switch){time_for_log(origin.time), sample.thread, sample.labels,
                                        kind_of(record)});
    return NULL;
}

/* With `perf record -C`, a thread that seems to wait may be running on another processor. The event
 * has one id for each processor that it watches. */
static bool misses_processors(const struct metadata *metadata)
{
    vector_foreach (event, &metadata->events.list) {
        if (event_has(event, EVENT_CONTEXT_SWITCH) && event->id_count >= metadata->online_cpus)
            return false;
    }
    return true;
}

void switch_records_finish(struct switch_records *records, const struct metadata *metadata,
                           const struct losses *losses)
{
    struct switches *switches = &records->switches;
    if (records->is_cpu_wide && misses_processors(metadata))
        vector_push(&switches->gaps, (struct interval){0, INT64_MAX});
    /* The last records of a buffer may be missing, with no LOST record to follow them. */
    if (metadata->builder->input->facts.damage || losses->closing_totals > losses->overflowed)
        switches->end = 0;
}

void switch_records_deinit(struct switch_records *records)
{
    switches_deinit(&records->switches);
    key_pool_deinit(&records->rings);
    vector_deinit(&records->last_times);
}
