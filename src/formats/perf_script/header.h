/* The line that starts a sample in the output of `perf script`:
 *
 *     thread name  pid/tid  [cpu]  seconds:  period  event:  rest
 *
 * The -F option can leave out any field, and a thread's name can hold blanks and digits. */
#pragma once

#include "base/slice.h"

struct sample_header {
    struct slice thread;
    struct slice event;
    struct slice rest; /* the sampled frame if there is no call chain, or a tracepoint's text */
    int64_t pid;       /* negative if absent, like `tid`, `cpu` and `period` */
    int64_t tid;
    int64_t cpu;
    int64_t period;
    bool has_time;
    uint64_t time; /* nanoseconds; UINT64_MAX on overflow */
};

/* Fails unless the line has a time, an event or a thread's number. */
bool sample_header_parse(struct slice line, struct sample_header *header);
