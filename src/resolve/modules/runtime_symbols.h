/* Names by runtime address, for code that has no binary: the kernel's, or a JIT compiler's. */
#pragma once

#include "symbolize/symbols/symbol_table.h"

/* The strings live in the table, and go with it. */
struct runtime_symbols {
    struct symbol_table table;
    const char *path;    /* the file used, or NULL */
    const char *refusal; /* why a file that was there is not used, or NULL */

    uint64_t identity; /* of the kernel; 0 for a perf map */
    /* An earlier table of that kernel, which stands for this one; or NULL. */
    const struct runtime_symbols *twin;
};
