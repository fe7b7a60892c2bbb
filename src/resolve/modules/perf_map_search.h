/* Finding the perf-PID.map in which a JIT compiler names its code. */
#pragma once

#include "resolve/modules/context.h"

/* The path of the map for process `pid` of an input, which the caller frees; or NULL. It is among
 * those that the user named, beside the profile, or in /tmp. Pid 0 gets only a named one. */
char *perf_map_find(const struct resolve_context *context, const struct input *input, uint32_t pid);
