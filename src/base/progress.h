/* A progress bar on standard error. It is drawn only on a terminal, and only after a short
 * delay. */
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

/* In place of a bar, for a stream whose length is not known. */
void progress_count_bytes(struct progress *progress, uint64_t bytes);

/* Wipes the bar. */
void progress_finish(struct progress *progress);
