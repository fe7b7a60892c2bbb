/* The frames that are no ordinary callers: garbage, and what a signal puts on the stack. */
#pragma once

#include "resolve/stacks/checker.h"

enum frame_role {
    ROLE_ORDINARY = 1,
    ROLE_KERNEL,
    ROLE_UNMAPPED,   /* it lies in no executable mapping */
    ROLE_TRAMPOLINE, /* a signal handler returns there */
    ROLE_PROFILER,   /* code of the profiler, which may be its signal handler */
};

enum frame_role find_frame_role(struct checker *checker, uint32_t location);

static inline enum frame_role frame_role_of(struct checker *checker, uint32_t location)
{
    bool is_known = location < checker->roles.count && checker->roles.items[location];
    return LIKELY(is_known) ? checker->roles.items[location] : find_frame_role(checker, location);
}

/* Takes the signal trampolines and the profiler's handler out of checker->frames. */
void drop_signal_frames(struct checker *checker);
