/* A phase is a stretch of a run in which it does one thing: the same functions take the same
 * shares, and as many cores are busy. */
#pragma once

#include "analysis/time/activity.h"
#include "analysis/time/axis.h"

enum { MOST_PHASES = 6 };

struct phase {
    struct interval interval; /* since the first sample, with round numbers inside the run */
    int64_t value;
    double busy_cores; /* negative if unknown */
    uint32_t typical;  /* the node that sets it apart from the other phases, or NO_ID */
    uint32_t waiting;  /* the node in which more threads are blocked than in the others, or NO_ID */
    double waiting_threads; /* how many are blocked there, on average */
};

struct phases {
    struct phase items[MOST_PHASES];
    size_t count; /* 0 if the run is all alike */
};

/* The view must have time stamps. */
MUST_CHECK struct error *find_phases(const struct view *view, const struct activity *activity,
                                     struct phases *phases);
