/* Where functions start and end according to .eh_frame, which stripping leaves in place. */
#pragma once

#include "symbolize/elf/elf_file.h"
#include "symbolize/symbols/symbol_table.h"

/* Fills an empty table with symbols that have no names. */
void function_bounds_read(const struct elf_file *file, struct symbol_table *table);
