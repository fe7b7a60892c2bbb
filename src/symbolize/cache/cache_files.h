/* The files of the symbol cache, one for each binary. The cache is only ever a shortcut, so
 * nothing here can fail: an entry that cannot be read is a miss, and one that cannot be written
 * is done without. Processes may share it, as entries are replaced by renaming. */
#pragma once

#include "symbolize/cache/chain_table.h"

/* Where the binary's entry is, which the caller frees; NULL if there is no folder for caches. */
char *cache_entry_path(const struct binary *binary);

/* Fills an empty set. */
void cache_entry_read(const char *path, struct chain_table *answers);

/* Also removes the entries that were used longest ago, while the cache is over its bounds. */
void cache_entry_write(const char *path, const struct chain_table *answers);
