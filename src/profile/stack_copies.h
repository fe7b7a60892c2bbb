/* The registers and stack bytes of x86-64 samples that are still to be unwound. */
#pragma once

#include "profile/space_history.h"

/* A sample's `stack_copy` where the copy was of another architecture. That copy is empty. */
enum { FOREIGN_STACK_COPY = 1 };

/* As perf numbers them. */
enum copied_register {
    COPIED_AX,
    COPIED_BX,
    COPIED_CX,
    COPIED_DX,
    COPIED_SI,
    COPIED_DI,
    COPIED_BP,
    COPIED_SP,
    COPIED_IP,
    COPIED_R8 = 16, /* R9 to R15 follow */
};

struct stack_copy {
    struct slice registers; /* perf's: one 64-bit word for each bit of `register_mask` */
    uint64_t register_mask;
    struct slice bytes; /* the valid ones, upward from the stack pointer */
    uint32_t space;     /* the process's mappings at that moment */
};

struct stack_copies {
    VECTOR(struct stack_copy) copies;
    struct space_history spaces;
    struct arena storage; /* for copies that do not lie in the input's contents */
};

/* Fails if the register was not recorded. */
bool stack_copy_register(const struct stack_copy *copy, enum copied_register number,
                         uint64_t *value);

void stack_copies_destroy(struct stack_copies *copies);
