/* Takes the records of a perf.data file as they come, and acts on them in the order of time. */
#pragma once

#include "formats/perf/losses.h"
#include "formats/perf/record_queue.h"
#include "formats/perf/sample_locator.h"

/* It points into itself, so it must not move. */
struct perf_session {
    struct metadata metadata;
    struct machine machine;
    struct sample_locator locator;
    struct losses losses;
    struct record_queue queue;
    size_t queue_limit; /* when so many records wait, those that are due are acted on */

    /* A round empties every buffer, so what follows the next round is later than all before. */
    uint64_t latest_time;
    uint64_t latest_of_last_round;
    uint64_t settled_time;
    bool ignores_rounds; /* because the records come from several files, one after the other */

    struct batch located; /* on its way from the locator to the ledger */
    struct ledger ledger;
};

void perf_session_init(struct perf_session *session, struct reading *reading);
void perf_session_deinit(struct perf_session *session);

/* Takes any record but a compressed one. */
MUST_CHECK struct error *perf_session_add(struct perf_session *session,
                                          const struct record *record);

/* Acts on the records that still wait, and completes the input. */
MUST_CHECK struct error *perf_session_finish(struct perf_session *session);
