/* Adds the sample types off_cpu and wall to an input whose events are complete. */
#pragma once

#include "formats/perf/switches.h"

/* The waits come from the switches, or else from the event of `perf record --off-cpu`. With
 * neither, this does nothing.
 *
 * A wait takes the stack of the thread's sample of context-switches or sched:sched_switch, which
 * may be from the run before it or from the wait itself. So a live producer, which learns the stack
 * of a thread that already sleeps, adds a sample of such an event. */
MUST_CHECK struct error *add_wait_columns(struct recording_builder *builder,
                                          struct switches *switches);
