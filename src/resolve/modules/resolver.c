#include "resolve/modules/resolver.h"

#include "base/memory.h"

struct cfi *resolver_cfi(struct resolver *resolver, const struct binary *binary)
{
    uint32_t id = key_pool_intern(&resolver->cfi_owners, &binary);
    if (id == resolver->cfi.count)
        vector_push(&resolver->cfi, cfi_create(binary));
    return resolver->cfi.items[id];
}

struct kernel_table *resolver_kernel_table(struct resolver *resolver, const char *key, bool *is_new)
{
    uint32_t index = blob_pool_intern(&resolver->kernel_table_keys, slice_of(key)) - 1;
    *is_new = index == resolver->kernel_tables.count;
    if (*is_new)
        vector_push(&resolver->kernel_tables, NEW(struct kernel_table));
    return resolver->kernel_tables.items[index];
}

void resolver_deinit(struct resolver *resolver)
{
    vector_foreach (cfi, &resolver->cfi)
        cfi_destroy(*cfi);
    vector_deinit(&resolver->cfi);
    key_pool_deinit(&resolver->cfi_owners);
    vector_foreach (kernel, &resolver->kernel_tables) {
        symbol_table_deinit(&(*kernel)->table);
        free(*kernel);
    }
    vector_deinit(&resolver->kernel_tables);
    blob_pool_deinit(&resolver->kernel_table_keys);
    binary_store_deinit(&resolver->binaries);
    *resolver = (struct resolver){0};
}
