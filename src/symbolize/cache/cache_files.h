/* The files of the symbol cache, one for each binary. The cache is only ever a shortcut, so
 * nothing here can fail: an entry that cannot be read is a miss, and one that cannot be written
 * is skipped. Processes may share it, as entries are replaced by renaming. */
#pragma once

#include "symbolize/cache/chain_table.h"
#include "symbolize/elf/elf_file.h"

/* The path of the binary's entry, which the caller frees; NULL if it cannot be cached. */
char *cache_entry_path(const struct elf_file *file, const struct elf_file *dwarf_file);

/* Reads an entry into an empty table, which stays empty if the entry is missing or invalid. */
void cache_entry_read(const char *path, struct chain_table *table);

/* Writes an entry. Then, while the cache is too large, removes the least recently used entries. */
void cache_entry_write(const char *path, const struct chain_table *table);
