/* The files of the symbol cache, one for each binary. The cache is only ever a shortcut, so
 * nothing here can fail: an entry that cannot be read is a miss, and one that cannot be written
 * is done without. Processes may share it, as entries are replaced by renaming. */
#pragma once

#include "symbolize/cache/chain_table.h"
#include "symbolize/elf/elf_file.h"

/* Where the binary's entry is, which the caller frees; NULL if there can be none. */
char *cache_entry_path(const struct elf_file *file, const struct elf_file *dwarf_file);

/* Fills an empty table. */
void cache_entry_read(const char *path, struct chain_table *table);

/* Also removes the entries that were used longest ago, while the cache is over its bounds. */
void cache_entry_write(const char *path, const struct chain_table *table);
