/* A stretch of time, in nanoseconds on a profiler's own clock. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct interval {
    int64_t start;
    int64_t end; /* not included */
};

/* Time stamps lie between these, so that their differences cannot overflow. On a clock that counts
 * from 1970, the latest is in 2116. */
#define EARLIEST_TIME (-INT64_MAX / 4)
#define LATEST_TIME (INT64_MAX / 2)

static inline int64_t interval_length(struct interval interval)
{
    return interval.end - interval.start;
}

static inline bool interval_holds(struct interval interval, int64_t time)
{
    return time >= interval.start && time < interval.end;
}

/* The shortest interval that holds both. An empty one adds nothing. */
static inline struct interval interval_join(struct interval a, struct interval b)
{
    if (a.start >= a.end || b.start >= b.end)
        return a.start >= a.end ? b : a;
    return (struct interval){a.start < b.start ? a.start : b.start, a.end > b.end ? a.end : b.end};
}
