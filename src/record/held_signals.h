/* While signals are held, those that would end or stop us wait until the recorder takes them. So
 * none can come between a recording and its file. */
#pragma once

#include <signal.h>

struct held_signals {
    sigset_t held;
    sigset_t old_mask;
    struct sigaction old_child_action;
};

struct held_signals held_signals_begin(void);

/* Drops the signals that still wait. */
void held_signals_end(const struct held_signals *signals);

/* For a child that is about to call exec: undoes what pexplore has done to its signals. */
void held_signals_reset_in_child(const struct held_signals *signals);
