/* The names of kernel code. */
#pragma once

#include "resolve/modules/context.h"
#include "resolve/modules/name_source.h"

/* Takes them from the `kallsyms` setting, from the running kernel if it is the one that the input
 * profiled, or from perf's build-id cache. The result's strings are kept in `texts`. */
struct name_source kernel_symbols_find(const struct resolve_context *context,
                                       const struct input *input, struct arena *texts);
