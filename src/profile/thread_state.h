/* What a thread was doing, in a profile that records waits. */
#pragma once

#include "base/slice.h"

/* Exports store these numbers. */
enum thread_state {
    STATE_UNKNOWN,
    STATE_RUNNING,
    STATE_BLOCKED,   /* it gave up the processor to wait for something */
    STATE_PREEMPTED, /* it could have run, and waited only for a processor */
    THREAD_STATE_COUNT,
};

/* The sample types of such a profile, in nanoseconds. Wall time is CPU time plus off-CPU time. */
#define OFF_CPU_TYPE "off_cpu"
#define WALL_TYPE "wall"

static inline bool is_type_of_waits(const char *type)
{
    return strings_equal(type, OFF_CPU_TYPE) || strings_equal(type, WALL_TYPE);
}

static inline bool is_waiting(enum thread_state state)
{
    return state == STATE_BLOCKED || state == STATE_PREEMPTED;
}

/* The value of the label `state`. The state must be known. */
static inline const char *thread_state_name(enum thread_state state)
{
    return state == STATE_RUNNING ? "running" : state == STATE_BLOCKED ? "blocked" : "preempted";
}
