/* The files that were opened and the binaries that were made of them, each once however many paths
 * lead to it. They last as long as the store, even if their file is deleted or replaced.
 * A zeroed store is empty and ready. */
#pragma once

#include "base/pool.h"
#include "symbolize/binary.h"
#include "symbolize/elf/elf_store.h"

struct binary_key {
    const struct elf_file *file;
    const struct elf_file *debug_file;
};

struct binary_store {
    struct elf_store files;
    KEY_POOL(struct binary_key) keys;
    VECTOR(struct binary *) binaries; /* parallel to `keys` */
};

/* The file as a binary, without a debug file. Passes NULL through. */
struct binary *binary_store_get(struct binary_store *store, const struct elf_file *file);

/* The file as a binary, with the best debug file that the scope has for it. */
struct binary *binary_store_add_debug_file(struct binary_store *store, const struct elf_file *file,
                                           const struct search_scope *scope);

void binary_store_deinit(struct binary_store *store);
