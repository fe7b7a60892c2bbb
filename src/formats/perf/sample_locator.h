/* Turns the addresses of sample records into locations, using the mappings that each process had at
 * the sample's time. */
#pragma once

#include "formats/perf/call_chain.h"
#include "formats/perf/merger.h"

/* With `--call-graph fp,defer`, the kernel walks the user stack only on its way back to user code.
 * These are the samples of one thread that wait for the record with that part. */
struct deferral {
    struct batch batch;
    uint64_t cookie;
};

/* Names a counter whose running total is read with each sample. */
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
    VECTOR(struct deferral) deferrals; /* by task */
};

void sample_locator_init(struct sample_locator *locator, struct machine *machine,
                         size_t expected_bytes);
void sample_locator_deinit(struct sample_locator *locator);

MUST_CHECK struct error *locate_sample(struct sample_locator *locator, const struct record *record);
MUST_CHECK struct error *locate_deferred_chain(struct sample_locator *locator,
                                               const struct record *record);

/* Moves the samples whose deferred call chain never came into `batch`, and hands the machine's
 * address spaces over to the input's stack copies. */
void sample_locator_finish(struct sample_locator *locator);
