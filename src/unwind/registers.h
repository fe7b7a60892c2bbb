/* What a thread looked like at one moment: its registers, and a copy of the top of its stack. */
#pragma once

#include "architecture/architecture.h"
#include "base/byte_reader.h"

/* By DWARF number. */
struct registers {
    uint64_t values[DWARF_REGISTER_LIMIT];
    uint64_t known; /* bit N is set if values[N] is known */
};

struct stack_memory {
    struct slice bytes;
    uint64_t start;   /* the address of the first byte */
    bool was_overrun; /* a read has failed */
};

/* Fails if the value is unknown. */
static inline bool register_get(const struct registers *registers, uint64_t number, uint64_t *value)
{
    if (number >= DWARF_REGISTER_LIMIT || !(registers->known >> number & 1))
        return false;
    *value = registers->values[number];
    return true;
}

static inline void register_set(struct registers *registers, unsigned number, uint64_t value)
{
    registers->values[number] = value;
    registers->known |= UINT64_C(1) << number;
}

static inline void register_forget(struct registers *registers, unsigned number)
{
    registers->known &= ~(UINT64_C(1) << number);
}

/* Reads a 64-bit word. Fails if it lies outside the copy. */
static inline bool stack_memory_read(struct stack_memory *memory, uint64_t address, uint64_t *value)
{
    struct byte_reader reader = byte_reader_of(memory->bytes, false);
    read_bytes(&reader, address - memory->start);
    *value = read_u64(&reader);
    memory->was_overrun |= reader.failed;
    return !reader.failed;
}
