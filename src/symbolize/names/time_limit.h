/* Giving up on a library's function that has no limit of its own. */
#pragma once

#include <stdbool.h>

/* Runs work(context), and returns false if that was abandoned after so much of this thread's CPU
 * time, which is less than a second. So the work must neither allocate nor take a lock. */
bool run_with_time_limit(long nanoseconds, void (*work)(void *context), void *context);
