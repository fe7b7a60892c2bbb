/* Finding the files that hold a binary's debug information. */
#pragma once

#include "symbolize/elf/elf_store.h"
#include "symbolize/search/search_scope.h"

/* A debug file, or an unstripped copy, that knows more than the binary does; or NULL. */
const struct elf_file *debug_file_find(struct elf_store *store, const struct search_scope *scope,
                                       const struct elf_file *binary);

/* Whether `candidate` was made together with the binary, by build id or by debug link. */
bool debug_file_belongs(const struct elf_file *binary, const struct elf_file *candidate);

/* The file in which dwz put what several debug files share. `*link` is what `referrer` calls it,
 * or NULL if it needs none. The caller closes the result. */
struct elf_file *shared_debug_file_find(const struct search_scope *scope,
                                        const struct elf_file *referrer, const char **link);
