/* Opens each ELF file once, however many paths lead to it, and keeps it open.
 * A zeroed store is empty and ready. */
#pragma once

#include "base/pool.h"
#include "symbolize/elf/elf_file.h"

typedef VECTOR(const struct elf_file *) elf_file_vector;

/* A file that was written again is another file. */
struct file_version {
    uint64_t device;
    uint64_t inode;
    struct file_stamp stamp;
};

/* What is known of a path. */
struct path_state {
    bool is_looked_at; /* since the last refresh */
    const struct elf_file *current;
    elf_file_vector versions; /* every file that it has led to, oldest first */

    bool is_listed;
    elf_file_vector entries; /* of a folder */
};

struct elf_store {
    struct blob_pool paths;
    VECTOR(struct path_state) by_path;
    KEY_POOL(struct file_version) identities;
    VECTOR(struct elf_file *) files; /* parallel to `identities`; NULL if it is not ELF */
    struct elf_file *own_vdso;
};

/* NULL unless there is an ELF file at `path`. Each path is looked at once between refreshes. */
const struct elf_file *elf_store_open(struct elf_store *store, const char *path);

/* Takes over the descriptor of a file with this status, or of a copy, as one that has been at
 * `path`. NULL unless it is in ELF format. */
const struct elf_file *elf_store_keep(struct elf_store *store, const char *path, int descriptor,
                                      const struct stat *status);

/* Every file that has been at `path`, the current one last. The next call to the store may move
 * the vector, as with the function below. */
const elf_file_vector *elf_store_versions(struct elf_store *store, const char *path);

/* The ELF files in a folder. */
const elf_file_vector *elf_store_list(struct elf_store *store, const char *directory);

/* The vDSO of this very process, or NULL. */
const struct elf_file *elf_store_own_vdso(struct elf_store *store);

/* Whether the file with this status is one of those that it has open. */
bool elf_store_has(const struct elf_store *store, const struct stat *status);

/* Makes the store check again where each path leads, as files may have been built or moved. */
void elf_store_refresh(struct elf_store *store);

void elf_store_deinit(struct elf_store *store);
