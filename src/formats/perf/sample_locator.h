/* Turns sample records into entries for the ledger, by the state of the machine at their time. */
#pragma once

#include "formats/perf/call_chain.h"
#include "formats/perf/ledger.h"

/* The entries of one thread whose stacks still lack their user part. */
struct deferral {
    struct batch batch;
    uint64_t cookie;
};

/* Whose running value a counter is. */
struct counter_key {
    uint64_t id;
    uint64_t tid; /* if the counter is inherited, and so counts for each thread apart */
};

struct sample_locator {
    struct machine *machine;
    const struct events *events;
    struct call_chain chain;
    struct batch batch; /* the results, for the owner to take */

    KEY_POOL(struct counter_key) counters;
    VECTOR(uint64_t) counter_values;   /* parallel to `counters` */
    VECTOR(struct deferral) deferrals; /* by thread */
    uint64_t first_time;
    uint64_t last_time;
};

void sample_locator_init(struct sample_locator *locator, struct machine *machine);
void sample_locator_deinit(struct sample_locator *locator);

MUST_CHECK struct error *locate_sample(struct sample_locator *locator, const struct record *record);
MUST_CHECK struct error *locate_deferred_chain(struct sample_locator *locator,
                                               const struct record *record);

/* Gives up waiting for user parts, and completes the input's stack copies and its duration. */
void sample_locator_finish(struct sample_locator *locator);
