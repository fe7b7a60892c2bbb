/* What stands at a return address, told from the instruction bytes of x86 and arm64. */
#pragma once

#include "symbolize/binary.h"

enum { X86_CALL_RELATIVE = 0xe8, X86_CALL_RELATIVE_BYTES = 5, ARM64_INSTRUCTION_BYTES = 4 };

enum call_kind {
    CALL_UNKNOWN, /* another architecture, or the bytes are not in the file */
    CALL_NONE,    /* no call ends here */
    CALL_DIRECT,
    CALL_INDIRECT,
};

/* The call that ends just before `return_address`. A direct one sets `*target`. */
enum call_kind call_before(const struct binary *binary, uint64_t return_address, uint64_t *target);

/* Whether the code at `address` is the trampoline through which a signal handler returns. */
bool is_signal_trampoline(const struct binary *binary, uint64_t address);
