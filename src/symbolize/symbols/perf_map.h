/* The names that a JIT compiler gives its code, in perf-PID.map. */
#pragma once

#include "profile/recording.h"
#include "symbolize/symbols/symbol_table.h"

/* The path of the map for process `pid` of an input, which the caller frees, or NULL. It is among
 * those that the user named, beside the profile, or in /tmp. Pid 0 gets only a named one. */
char *perf_map_find(const struct recording *recording, const struct input *input, uint32_t pid);

/* Fills an empty table, by runtime address. Where ranges were reused, the later line wins. */
void perf_map_read(const char *path, struct symbol_table *table);
