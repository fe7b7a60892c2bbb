/* A progress bar on standard error, drawn only on a terminal and only once the wait is noticed. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct progress {
    const char *activity;
    int64_t next_draw; /* in nanoseconds of the monotonic clock; 0 means never */
    bool is_drawn;
};

struct progress progress_start(const char *activity);
void progress_update(struct progress *progress, double fraction_done);

/* Wipes the bar. */
void progress_finish(struct progress *progress);
