/* The user registers and stack bytes of samples that are still to be unwound, as
 * `perf record --call-graph dwarf` saves them on any architecture. */
#pragma once

#include "profile/space_history.h"

/* The input's facts name the architecture, which decides what the register numbers mean:
 * see <asm/perf_regs.h>. */
struct stack_copy {
    struct slice registers; /* one 64-bit word for each bit of `register_mask` */
    uint64_t register_mask;
    struct slice bytes; /* upward from the stack pointer */
    uint32_t space;     /* the process's mappings at that moment */
    bool is_32_bit;     /* the process is 32-bit, even if the kernel is 64-bit */
    bool big_endian;

    /* The kernel copied fewer bytes than there was room for: it stops at the end of the stack, and
     * at the first page that is not in memory. */
    bool stops_early;

    /* The sample was taken in user code. Its stack is then just the sampled instruction, and the
     * unwound frames replace it. Otherwise they follow the kernel's frames. */
    bool replaces_stack;

    /* The process was in execve. If the instruction pointer lies in no mapping, the registers are
     * those of the previous program, and the sample has no user frames. */
    bool is_in_exec;
};

struct stack_copies {
    VECTOR(struct stack_copy) copies;
    struct space_history spaces;
    struct arena storage; /* for copies that do not lie in the input's contents */
};

/* Reads the register that perf numbers `number`. Fails if it was not recorded. */
bool stack_copy_register(const struct stack_copy *copy, unsigned number, uint64_t *value);

void stack_copies_destroy(struct stack_copies *copies);
