/* The registers and stack bytes of samples that are still to be unwound. */
#pragma once

#include "profile/address_space.h"

struct stack_copy {
    struct slice registers; /* perf's: one 64-bit word for each bit of `register_mask` */
    uint64_t register_mask;
    struct slice bytes; /* the valid ones, upward from the stack pointer */
    uint32_t space;     /* the index of the process's mappings at that moment */
};

struct stack_copies {
    VECTOR(struct stack_copy) copies;
    VECTOR(struct address_space) spaces;
    struct arena storage; /* for copies that do not lie in the input's contents */
};

void stack_copies_destroy(struct stack_copies *copies);
