/* Where the names of a module's code come from. */
#pragma once

#include "symbolize/binary.h"

struct name_source {
    struct binary *binary; /* NULL unless a file was found that fits */

    /* For code that has no binary, which is the kernel's or a JIT compiler's: its functions by
     * runtime address. Otherwise NULL. */
    const struct symbol_table *runtime_symbols;

    const char *path; /* of the binary, the perf map or the kernel's symbols; or NULL */

    /* Why a file that was there is not used, starting with its path; or NULL. If there is a binary
     * too, the refused file is one that the user named. */
    const char *refusal;
};
