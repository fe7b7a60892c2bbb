/* What to record, and how. */
#pragma once

#include <sys/types.h>

#include "base/vector.h"

enum { USUAL_HZ = 1000, HIGHEST_HZ = 20000 };

struct record_settings {
    string_vector command; /* the program and its arguments; empty if there is a `pid` */
    pid_t pid;             /* of a running process; 0 if there is a `command` */
    uint64_t hz;           /* samples for each second of CPU time; 0 means USUAL_HZ */
    uint64_t seconds;      /* the longest that it may take; 0 for no limit */
};

static inline bool record_settings_have_target(const struct record_settings *settings)
{
    return settings->command.count || settings->pid;
}

struct record_settings record_settings_copy(const struct record_settings *settings);
void record_settings_deinit(struct record_settings *settings);
