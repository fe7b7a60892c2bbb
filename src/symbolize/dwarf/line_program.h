/* Running a unit's line program. libdw can, but it sorts all sequences into one table, where the
 * rows of code that the linker discarded land among those of real code and give wrong lines. */
#pragma once

#include "base/address_ranges.h"
#include "base/byte_reader.h"

struct line_row {
    uint64_t address;
    uint32_t file;
    uint32_t line;
};

/* The rows of one stretch of code. */
struct line_sequence {
    size_t first;
    size_t count;
};

/* A zeroed one has no rows. */
struct line_program {
    struct byte_reader opcodes; /* those that have not run yet */
    uint8_t instruction_size;
    int8_t line_base;
    uint8_t line_range;
    struct slice operand_counts; /* of the standard opcodes, from 1 */

    VECTOR(struct line_row) rows;
    VECTOR(struct line_sequence) sequences;
    address_ranges ranges; /* of the sequences */
};

/* The row that covers the address, or NULL. The first call runs the program, and leaves out the
 * sequences that start below `lowest_code`. */
const struct line_row *line_program_find(struct line_program *program, uint64_t address,
                                         uint64_t lowest_code);

void line_program_deinit(struct line_program *program);
