/* From the symbols of ELF files, which repeat, nest and lack sizes, to one name for each range. */
#pragma once

#include "symbolize/elf/elf_file.h"
#include "symbolize/symbols/symbol_table.h"

/* Fills an empty table. `files` are the binary and perhaps a second file with more symbols, and
 * `others` are symbols from elsewhere, such as Go's function table. Names point into the files.
 * `bounds` come from function_bounds_read. */
void elf_symbols_read(const struct elf_file *const *files, size_t count,
                      const symbol_vector *others, const struct symbol_table *bounds,
                      struct symbol_table *table);
