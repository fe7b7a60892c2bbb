/* The DWARF expressions of call frame information, over a copy of an x86-64 stack. */
#pragma once

#include <elfutils/libdw.h>

#include "base/slice.h"

/* As DWARF numbers them. */
enum { REGISTER_BP = 6, REGISTER_SP = 7, REGISTER_R8 = 8, REGISTER_IP = 16, REGISTER_COUNT = 17 };

struct registers {
    uint64_t values[REGISTER_COUNT];
    uint32_t known; /* one bit for each */
};

struct stack_memory {
    struct slice bytes;
    uint64_t start;
    bool was_overrun; /* something outside was asked for */
};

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

static inline bool register_get(const struct registers *registers, uint64_t number, uint64_t *value)
{
    if (number >= REGISTER_COUNT || !(registers->known >> number & 1))
        return false;
    *value = registers->values[number];
    return true;
}

static inline void register_set(struct registers *registers, unsigned number, uint64_t value)
{
    registers->values[number] = value;
    registers->known |= 1U << number;
}

bool stack_memory_read(struct stack_memory *memory, uint64_t address, uint64_t *value);

/* Fails on an unknown register, memory outside the copy, or an operation that needs more. */
bool expression_evaluate(struct expression expression, struct evaluation *evaluation,
                         uint64_t *result);
