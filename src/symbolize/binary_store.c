#include "symbolize/binary_store.h"

#include <dirent.h>
#include <link.h>
#include <sys/auxv.h>

#include "base/memory.h"
#include "base/path.h"
#include "symbolize/binary_parts.h"

static struct binary *open_once(struct binary_store *store, const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return NULL;
    struct file_identity identity = {.device = status.st_dev, .inode = status.st_ino};
    uint32_t id = key_pool_intern(&store->identities, &identity);
    if (id == store->by_identity.count)
        vector_push(&store->by_identity, binary_create(elf_file_open(path)));
    return store->by_identity.items[id];
}

struct binary *binary_store_open(struct binary_store *store, const char *path)
{
    uint32_t id = blob_pool_intern(&store->paths, slice_of(path));
    if (id > store->by_path.count)
        vector_push(&store->by_path, open_once(store, path));
    return id ? store->by_path.items[id - 1] : NULL;
}

const binary_vector *binary_store_list(struct binary_store *store, const char *directory)
{
    uint32_t id = blob_pool_intern(&store->directories, slice_of(directory));
    DIR *entries = id > store->by_directory.count ? opendir(directory) : NULL;
    vector_extend(&store->by_directory, id);
    binary_vector *binaries = &store->by_directory.items[id - 1];
    if (!entries)
        return binaries;
    for (const struct dirent *entry; (entry = readdir(entries));) {
        AUTO_FREE char *path = path_join(directory, entry->d_name);
        struct binary *binary = binary_store_open(store, path);
        if (binary)
            vector_push(binaries, binary);
    }
    closedir(entries);
    return binaries;
}

struct binary *binary_store_own_vdso(struct binary_store *store)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel passes the address as a number. */
    const ElfW(Ehdr) *header = (const void *)getauxval(AT_SYSINFO_EHDR);
    if (header && !store->own_vdso) {
        size_t size = header->e_shoff + (size_t)header->e_shnum * header->e_shentsize;
        struct buffer image = {0};
        buffer_add(&image, (struct slice){(const char *)header, size});
        store->own_vdso = binary_create(elf_file_from_buffer("[vdso]", &image));
    }
    return store->own_vdso;
}

void binary_store_deinit(struct binary_store *store)
{
    vector_foreach (binary, &store->by_identity)
        binary_destroy(*binary);
    binary_destroy(store->own_vdso);
    vector_foreach (binaries, &store->by_directory)
        vector_deinit(binaries);
    vector_deinit(&store->by_directory);
    blob_pool_deinit(&store->directories);
    blob_pool_deinit(&store->paths);
    vector_deinit(&store->by_path);
    key_pool_deinit(&store->identities);
    vector_deinit(&store->by_identity);
}
