/* The DWARF expressions of call frame information. */
#pragma once

#include <elfutils/libdw.h>

#include "unwind/registers.h"

struct expression {
    const Dwarf_Op *operations;
    size_t count;
};

struct evaluation {
    const struct registers *registers;
    struct stack_memory *memory;
    uint64_t cfa;
    bool is_value; /* afterwards: the result is the value itself, and not its address */
};

/* Fails on an unknown register, memory outside the copy, or an operation that is not supported. */
bool expression_evaluate(struct expression expression, struct evaluation *evaluation,
                         uint64_t *result);
