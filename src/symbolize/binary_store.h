/* The binaries that were opened, one for each file however many paths lead to it.
 * A zeroed store is empty and ready. */
#pragma once

#include "base/pool.h"
#include "symbolize/binary.h"

struct file_identity {
    uint64_t device;
    uint64_t inode;
};

typedef VECTOR(struct binary *) binary_vector;

struct binary_store {
    struct blob_pool paths;
    binary_vector by_path; /* by the id of the path less one; NULL where there is none */
    KEY_POOL(struct file_identity) identities;
    binary_vector by_identity; /* the owner */
    struct blob_pool directories;
    VECTOR(binary_vector) by_directory; /* by id less one */
    struct binary *own_vdso;
};

/* NULL unless there is an ELF file at `path`. */
struct binary *binary_store_open(struct binary_store *store, const char *path);

/* The binaries in a folder, whose name is not empty. The next call may move the vector. */
const binary_vector *binary_store_list(struct binary_store *store, const char *directory);

/* The vDSO of this very process, or NULL. */
struct binary *binary_store_own_vdso(struct binary_store *store);

void binary_store_deinit(struct binary_store *store);
