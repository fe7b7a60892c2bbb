/* Runs a sampler on a thread of its own, so that no sample is lost while the main thread reads a
 * large binary, or waits for the terminal. */
#pragma once

#include <pthread.h>

#include "record/sampler.h"

struct collector {
    struct sampler *sampler;
    pthread_t thread;
    atomic_bool is_to_stop;

    pthread_mutex_t lock; /* for the next three */
    pthread_cond_t has_room;
    struct outbox collected;
    bool has_stopped;

    /* These may be read once it has stopped. */
    struct error *error; /* why the sampler could not start; the caller destroys it */
    uint64_t start_time;
    uint64_t end_time;
};

/* The collector stops by itself when the target ends. It must not be moved. */
MUST_CHECK struct error *collector_start(struct collector *collector, struct sampler *sampler);

static inline void collector_ask_to_stop(struct collector *collector)
{
    collector->is_to_stop = true;
}

/* Moves the records so far into `outbox`. Returns false if these are the last, and the collector
 * then holds nothing more to release. */
bool collector_take(struct collector *collector, struct outbox *outbox);
