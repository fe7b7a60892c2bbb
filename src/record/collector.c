#include "record/collector.h"

#include <errno.h>

/* Past this, the sampler waits. The kernel then drops samples, and counts them. */
enum { MOST_WAITING_BYTES = 128 << 20 };

static void hand_over(struct collector *collector, struct outbox *outbox, bool is_last)
{
    pthread_mutex_lock(&collector->lock);
    while (collector->collected.bytes.size > MOST_WAITING_BYTES)
        pthread_cond_wait(&collector->has_room, &collector->lock);
    outbox_move(&collector->collected, outbox);
    collector->has_stopped = is_last;
    pthread_mutex_unlock(&collector->lock);
}

static void *collect(void *context)
{
    struct collector *collector = context;
    struct sampler *sampler = collector->sampler;
    CLEANUP(outbox_deinit) struct outbox outbox = {0};
    collector->start_time = record_clock_now();
    collector->error = sampler->start(sampler, &outbox);
    while (!collector->error && !collector->is_to_stop && !sampler->target->has_ended) {
        sampler->run_round(sampler, &outbox);
        hand_over(collector, &outbox, false);
    }
    collector->end_time = record_clock_now();
    if (!collector->error)
        sampler->stop(sampler, &outbox);
    outbox.settled_time = UINT64_MAX;
    hand_over(collector, &outbox, true);
    return NULL;
}

struct error *collector_start(struct collector *collector, struct sampler *sampler)
{
    *collector = (struct collector){
        .sampler = sampler,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .has_room = PTHREAD_COND_INITIALIZER,
    };
    errno = pthread_create(&collector->thread, NULL, collect, collector);
    return errno ? error_from_errno(ERROR_INPUT, "cannot start a thread") : NULL;
}

bool collector_take(struct collector *collector, struct outbox *outbox)
{
    pthread_mutex_lock(&collector->lock);
    outbox_move(outbox, &collector->collected);
    bool has_stopped = collector->has_stopped;
    pthread_cond_signal(&collector->has_room);
    pthread_mutex_unlock(&collector->lock);
    if (has_stopped) {
        pthread_join(collector->thread, NULL);
        outbox_deinit(&collector->collected);
    }
    return !has_stopped;
}
