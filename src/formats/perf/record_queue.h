/* Puts records into the order of time, as far as that matters. Each processor has a buffer of its
 * own, so in the file a sample may precede the mapping that it lies in. */
#pragma once

#include "base/vector.h"
#include "formats/perf/record.h"

struct timed_record {
    struct record record; /* owns its body if that is transient */
    uint64_t time;
    size_t arrival;
};

typedef VECTOR(struct timed_record) timed_record_vector;

/* A zeroed one is empty and ready. */
struct record_queue {
    timed_record_vector samples; /* with the switches and exits, which also change nothing */
    timed_record_vector changes; /* all other records, which change the machine's state */
    timed_record_vector due;     /* what record_queue_advance found */
    size_t arrivals;
};

void record_queue_add(struct record_queue *queue, const struct record *record, uint64_t time);

/* Empties `due`, and moves into it the waiting records up to this time, in the order in which to
 * process them. Changes are sorted by time. Samples do not affect one another, so those between the
 * same two changes stay in the order of the file. */
void record_queue_advance(struct record_queue *queue, uint64_t time);

static inline size_t record_queue_waiting(const struct record_queue *queue)
{
    return queue->samples.count + queue->changes.count;
}

void record_queue_deinit(struct record_queue *queue);
