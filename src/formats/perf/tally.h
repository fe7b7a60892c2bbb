/* Adds up the samples of a perf.data file, each under its event. */
#pragma once

#include "formats/perf/call_chain.h"

/* What one sample adds to one event. */
struct weight {
    uint64_t value;
    uint32_t event; /* an index */
};

/* A weight whose stack still lacks its user part. */
struct deferred_weight {
    struct weight weight;
    struct sample sample;
    uint64_t cookie;
    bool is_in_user_code;
};

typedef VECTOR(struct deferred_weight) deferred_vector;

/* The running value of one id. */
struct counter_key {
    uint64_t id;
    uint64_t tid; /* if the counter is inherited, and so counts for each thread apart */
};

struct tally {
    struct reading *reading;
    const struct events *events;
    struct machine *machine;
    struct call_chain chain;

    VECTOR(struct column) columns; /* by event */
    KEY_POOL(struct counter_key) counters;
    VECTOR(uint64_t) counter_values;  /* parallel to `counters` */
    VECTOR(deferred_vector) deferred; /* by thread */
    uint64_t first_time;
    uint64_t last_time;
    size_t deepest_stack;
};

void tally_init(struct tally *tally, struct machine *machine);
void tally_deinit(struct tally *tally);

MUST_CHECK struct error *tally_add_sample(struct tally *tally, const struct record *record);
MUST_CHECK struct error *tally_add_deferred_chain(struct tally *tally, const struct record *record);

/* Hands the columns and the stack copies to the input, and states the facts of its stacks. */
MUST_CHECK struct error *tally_finish(struct tally *tally);
