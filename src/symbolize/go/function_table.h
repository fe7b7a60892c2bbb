/* The table by which a Go program prints its own stacks (.gopclntab). It survives stripping, and
 * has the names, lines, inlined calls and frame sizes of all Go code. */
#pragma once

#include "symbolize/go/moduledata.h"
#include "symbolize/symbols/source_frame.h"
#include "symbolize/symbols/symbol_table.h"

/* Points into its file. A zeroed one has no functions. */
struct go_table {
    const struct elf_file *file;
    uint32_t magic;
    uint8_t instruction_size;
    uint64_t text; /* the address from which the functions' starts count */
    size_t function_count;
    struct slice index; /* for each function: its start, and its offset in `functions` */
    struct slice functions;
    struct slice names;
    struct slice file_numbers; /* for each package, the offset of each file in `file_names` */
    struct slice file_names;
    struct slice pc_tables;
    struct slice inline_trees; /* empty before Go 1.18, or if they cannot be found */
};

/* Leaves the table zeroed unless the file was built with Go 1.16 or later. */
void go_table_read(const struct elf_file *file, struct go_table *table);

struct symbol go_table_symbol(const struct go_table *table, size_t function);

/* Appends the frames at the address, innermost first. If the inline trees were not found it appends
 * none, because the line might belong to an inlined function that could not be named. */
void go_table_frames(const struct go_table *table, uint64_t address, source_frame_vector *frames);

struct go_stack_frame {
    uint64_t size; /* how far the function has moved the stack pointer */
    /* The frame was only just made or is about to go, so the frame pointer may be the caller's. */
    bool may_be_unlinked;
};

/* Fails outside Go code. */
bool go_table_stack_frame(const struct go_table *table, uint64_t address,
                          struct go_stack_frame *frame);
