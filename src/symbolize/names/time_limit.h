/* Giving up on a library's function that has no limit of its own. */
#pragma once

#include <stdbool.h>

/* Runs work(context), and returns false if it was abandoned after `nanoseconds` of this thread's
 * CPU time, which must be less than a second. A signal handler abandons it by longjmp, so the work
 * must neither allocate nor take a lock. */
bool run_with_time_limit(long nanoseconds, void (*work)(void *context), void *context);
