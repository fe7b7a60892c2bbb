/* The names of kernel code. */
#pragma once

#include "resolve/modules/context.h"
#include "resolve/modules/name_source.h"

/* Finds the kernel's symbols: in the file that the `kallsyms` setting names, in the running kernel
 * if the input profiled that one, or in perf's build-id cache. The result's strings are kept in
 * `texts`. */
struct name_source kernel_symbols_find(const struct resolve_context *context,
                                       const struct input *input, struct arena *texts);

/* Fills an empty buffer with the build id of the running kernel, if it tells that. */
void kernel_read_running_build_id(struct buffer *bytes);
