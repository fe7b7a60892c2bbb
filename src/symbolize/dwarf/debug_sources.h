/* What the reading of a binary's DWARF starts from. */
#pragma once

#include "symbolize/elf/elf_file.h"
#include "symbolize/search/search_scope.h"
#include "symbolize/symbols/symbol_table.h"

struct debug_sources {
    const struct elf_file *file;       /* the binary */
    const struct elf_file *dwarf_file; /* the same file, or its debug file */
    const struct symbol_table *symbols;
    const struct search_scope *scope; /* where dwz and split DWARF files are looked for */
};
