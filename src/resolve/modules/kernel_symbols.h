/* The names of kernel code. */
#pragma once

#include "profile/recording.h"
#include "resolve/modules/runtime_symbols.h"
#include "resolve/modules/settings.h"

/* Never 0, and equal for the inputs to which kernel_symbols_read gives the same. */
uint64_t kernel_identity(const struct recording *recording, const struct input *input);

/* Fills a zeroed `symbols` from the `kallsyms` setting, perf's build-id cache, or the running
 * kernel if it is the one that was profiled. Its table has the kernel's modules too. */
void kernel_symbols_read(const struct recording *recording, const struct input *input,
                         const struct symbol_settings *settings, struct runtime_symbols *symbols);
