/* The names of kernel code. */
#pragma once

#include "profile/recording.h"
#include "symbols/settings.h"
#include "symbols/symbol_table.h"

struct kernel_symbols {
    struct symbol_table table; /* by the input's runtime addresses, kernel modules included */
    const char *path;          /* the file used, or NULL */
    const char *refusal;       /* why a file that was there is not used, or NULL */

    uint64_t identity; /* of the kernel; 0 for any other table */
    const struct kernel_symbols
        *twin; /* an earlier table of that kernel, which stands for this one */
};

/* Never 0, and equal for the inputs to which kernel_symbols_read gives the same. */
uint64_t kernel_identity(const struct recording *recording, const struct input *input);

/* Fills a zeroed `symbols` from the `kallsyms` setting, perf's build-id cache, or the running
 * kernel if it is the one that was profiled. Deinitialising the table frees the strings too. */
void kernel_symbols_read(const struct recording *recording, const struct input *input,
                         const struct symbol_settings *settings, struct kernel_symbols *symbols);
