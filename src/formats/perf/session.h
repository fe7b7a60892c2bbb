/* Takes the records of a perf.data file as they come, and acts on them in the order of time.
 * Each processor has a buffer of its own, so a sample may precede the mapping that it lies in. */
#pragma once

#include "formats/perf/losses.h"
#include "formats/perf/tally.h"

struct queued_record {
    struct record record; /* owns its body if that is transient */
    uint64_t time;
    size_t arrival;
};

/* It points into itself, so it must not move. */
struct perf_session {
    struct metadata metadata;
    struct machine machine;
    struct tally tally;
    struct losses losses;

    VECTOR(struct queued_record) queue;
    size_t arrivals;
    uint64_t latest_time;
    uint64_t settled_time; /* the latest at the end of the last round: nothing earlier will come */
    bool ignores_rounds;   /* because the records come from several files, one after the other */
};

void perf_session_init(struct perf_session *session, struct reading *reading);
void perf_session_deinit(struct perf_session *session);

/* Takes any record but a compressed one. */
MUST_CHECK struct error *perf_session_add(struct perf_session *session,
                                          const struct record *record);

/* Acts on the records that still wait, and completes the input. */
MUST_CHECK struct error *perf_session_finish(struct perf_session *session);
