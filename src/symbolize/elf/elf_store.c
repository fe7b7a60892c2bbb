#include "symbolize/elf/elf_store.h"

#include <dirent.h>
#include <link.h>
#include <sys/auxv.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/path.h"

static struct elf_file **slot_of(struct elf_store *store, const struct stat *status)
{
    struct file_version identity = {status->st_dev, status->st_ino, file_stamp_of(status)};
    uint32_t id = key_pool_intern(&store->identities, &identity);
    vector_extend(&store->files, store->identities.count);
    return &store->files.items[id];
}

static const struct elf_file *open_once(struct elf_store *store, const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return NULL;
    struct elf_file **slot = slot_of(store, &status);
    if (!*slot)
        *slot = elf_file_open(path);
    return *slot;
}

static void add_version(struct path_state *state, const struct elf_file *file)
{
    if (file && (state->versions.count == 0 || vector_last(&state->versions) != file))
        vector_push(&state->versions, file);
}

static struct path_state *state_of(struct elf_store *store, const char *path)
{
    uint32_t id = blob_pool_intern(&store->paths, slice_of(path));
    vector_extend(&store->by_path, id + 1U);
    return &store->by_path.items[id];
}

static const struct path_state *look_at(struct elf_store *store, const char *path)
{
    struct path_state *state = state_of(store, path);
    if (state->is_looked_at)
        return state;
    state->is_looked_at = true;
    state->current = open_once(store, path);
    add_version(state, state->current);
    return state;
}

const struct elf_file *elf_store_open(struct elf_store *store, const char *path)
{
    return look_at(store, path)->current;
}

const struct elf_file *elf_store_keep(struct elf_store *store, const char *path, int descriptor,
                                      const struct stat *status)
{
    struct elf_file **slot = slot_of(store, status);
    if (*slot)
        descriptor_close(&descriptor);
    else
        *slot = elf_file_from_descriptor(path, descriptor, status);
    add_version(state_of(store, path), *slot);
    return *slot;
}

const elf_file_vector *elf_store_versions(struct elf_store *store, const char *path)
{
    return &look_at(store, path)->versions;
}

static elf_file_vector open_entries(struct elf_store *store, const char *directory)
{
    elf_file_vector files = {0};
    DIR *listing = opendir(directory);
    if (!listing)
        return files;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        AUTO_FREE char *path = path_join(directory, entry->d_name);
        const struct elf_file *file = elf_store_open(store, path);
        if (file)
            vector_push(&files, file);
    }
    closedir(listing);
    return files;
}

const elf_file_vector *elf_store_list(struct elf_store *store, const char *directory)
{
    if (!state_of(store, directory)->is_listed) {
        elf_file_vector entries = open_entries(store, directory);
        struct path_state *state = state_of(store, directory);
        state->entries = entries;
        state->is_listed = true;
    }
    return &state_of(store, directory)->entries;
}

const struct elf_file *elf_store_own_vdso(struct elf_store *store)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel passes the address as a number. */
    const ElfW(Ehdr) *header = (const void *)getauxval(AT_SYSINFO_EHDR);
    if (header && !store->own_vdso) {
        size_t size = header->e_shoff + (size_t)header->e_shnum * header->e_shentsize;
        struct buffer image = {0};
        buffer_add(&image, (struct slice){(const char *)header, size});
        store->own_vdso = elf_file_from_buffer("[vdso]", &image);
    }
    return store->own_vdso;
}

bool elf_store_has(const struct elf_store *store, const struct stat *status)
{
    struct file_version identity = {status->st_dev, status->st_ino, file_stamp_of(status)};
    uint32_t id = key_pool_find(&store->identities, &identity);
    return id != NO_ID && store->files.items[id];
}

void elf_store_refresh(struct elf_store *store)
{
    vector_foreach (state, &store->by_path) {
        state->is_looked_at = state->is_listed = false;
        vector_deinit(&state->entries);
    }
}

void elf_store_deinit(struct elf_store *store)
{
    vector_foreach (file, &store->files)
        elf_file_close(*file);
    elf_file_close(store->own_vdso);
    vector_foreach (state, &store->by_path) {
        vector_deinit(&state->versions);
        vector_deinit(&state->entries);
    }
    blob_pool_deinit(&store->paths);
    vector_deinit(&store->by_path);
    key_pool_deinit(&store->identities);
    vector_deinit(&store->files);
}
