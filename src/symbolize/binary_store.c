#include "symbolize/binary_store.h"

#include "symbolize/search/debug_files.h"

static struct binary *intern_binary(struct binary_store *store, struct binary_key key)
{
    uint32_t id = key_pool_intern(&store->keys, &key);
    if (id == store->binaries.count)
        vector_push(&store->binaries, binary_create(key.file, key.debug_file));
    return store->binaries.items[id];
}

struct binary *binary_store_get(struct binary_store *store, const struct elf_file *file)
{
    return file ? intern_binary(store, (struct binary_key){.file = file}) : NULL;
}

struct binary *binary_store_add_debug_file(struct binary_store *store, const struct elf_file *file,
                                           const struct search_scope *scope)
{
    return intern_binary(store,
                         (struct binary_key){file, debug_file_find(&store->files, scope, file)});
}

void binary_store_deinit(struct binary_store *store)
{
    vector_foreach (binary, &store->binaries)
        binary_destroy(*binary);
    vector_deinit(&store->binaries);
    key_pool_deinit(&store->keys);
    elf_store_deinit(&store->files);
}
