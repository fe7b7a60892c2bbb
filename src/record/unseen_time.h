/* The CPU time that the kernel counted, and that no sampler can see as it passes. The kernel spends
 * it between two threads, and on taking a process apart. Both are system time. */
#pragma once

#include "formats/perf/session.h"
#include "record/sampler.h"

/* The CPU time of a whole recording, in nanoseconds. */
int64_t counted_time(const struct sampler *sampler);

/* The samples of the clock so far, in a session that is not finished. */
const struct column *clock_column(const struct perf_session *session);

/* Adds samples for that time. The sampler has stopped, and the session has all its records. */
void add_unseen_time(const struct perf_session *session, const struct sampler *sampler,
                     struct outbox *outbox);
