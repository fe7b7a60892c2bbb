/* The stubs through which code calls other modules. Linkers lay them out in many
 * ways, so each is known by the GOT slot that it jumps through, and not by its position. */
#pragma once

#include "symbolize/elf/elf_file.h"
#include "symbolize/symbols/symbol_table.h"

bool is_plt_section(const struct elf_section *section);

/* Adds `name@plt` symbols to a table that has none in those sections, and keeps it in order. */
void plt_stubs_add(const struct elf_file *file, struct symbol_table *table);
