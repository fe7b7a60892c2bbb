/* What is slow to read and belongs to no profile: binaries with their indexes, and the kernel's
 * symbols. One resolver serves all the resolutions of a session, one after the other.
 * A zeroed one is empty and ready. */
#pragma once

#include "symbolize/binary_store.h"
#include "unwind/cfi.h"

struct resolver {
    struct binary_store binaries;

    KEY_POOL(const struct binary *) cfi_owners;
    VECTOR(struct cfi *) cfi; /* parallel to `cfi_owners` */

    struct blob_pool kernel_table_keys;          /* a kallsyms file, and how it was read */
    VECTOR(struct kernel_table *) kernel_tables; /* by the key's id - 1 */
};

/* The functions that one file of kernel symbols lists. */
struct kernel_table {
    struct symbol_table table;
    const char *problem; /* why the table is empty, or NULL */
};

/* The call frame information of one of the resolver's binaries. */
struct cfi *resolver_cfi(struct resolver *resolver, const struct binary *binary);

/* The table for a key that is not empty. If there was none, it is zeroed and `*is_new` is set. */
struct kernel_table *resolver_kernel_table(struct resolver *resolver, const char *key,
                                           bool *is_new);

/* Leaves it zeroed. No resolution may still be using it. */
void resolver_deinit(struct resolver *resolver);
