/* The samples that the kernel lost, and the times when it throttled sampling. */
#pragma once

#include "formats/perf/events.h"

/* A zeroed one is empty and ready. */
struct losses {
    uint64_t overflowed;     /* did not fit into the ring buffer */
    uint64_t closing_totals; /* the same losses again, from perf's final LOST_SAMPLES records */
    uint64_t dropped;        /* by the hardware, from the kernel's LOST_SAMPLES records */
    uint64_t trace_errors;

    uint64_t throttlings;
    uint64_t throttled_time;
    KEY_POOL(uint64_t) streams; /* the kernel's ids for one event on one thread or processor */
    VECTOR(uint64_t) throttled_since; /* parallel to `streams`; 0 while one is not throttled */
};

/* Takes a LOST, LOST_SAMPLES, THROTTLE, UNTHROTTLE or AUXTRACE_ERROR record. */
MUST_CHECK struct error *losses_add(struct losses *losses, const struct events *events,
                                    const struct record *record);

void losses_state(const struct losses *losses, struct facts *facts);
void losses_deinit(struct losses *losses);
