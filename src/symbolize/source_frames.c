#include "symbolize/binary.h"

#include "base/interrupt.h"
#include "base/memory.h"
#include "symbolize/binary_parts.h"
#include "symbolize/cache/cache_files.h"
#include "symbolize/dwarf/debug_info.h"
#include "symbolize/dwarf/inline_chain.h"

struct frame_store {
    struct chain_table answers;
    char *cache_path;        /* NULL without a cache */
    struct debug_info *info; /* NULL until an answer is lacking */
};

static struct frame_store *frame_store_create(const struct binary *binary)
{
    struct frame_store *store = NEW(struct frame_store);
    store->cache_path = binary->scope.settings->cache ? cache_entry_path(binary) : NULL;
    if (store->cache_path)
        cache_entry_read(store->cache_path, &store->answers);
    return store;
}

void frame_store_destroy(struct frame_store *store)
{
    if (!store)
        return;
    debug_info_destroy(store->info);
    chain_table_deinit(&store->answers);
    free(store->cache_path);
    free(store);
}

static bool open_debug_info(struct binary *binary)
{
    struct frame_store *store = binary->frames;
    if (!store->info) {
        store->info = debug_info_create(binary);
        /* It may have stopped half way, and the next command must get all of it. */
        if (interrupt_pending()) {
            debug_info_destroy(store->info);
            store->info = NULL;
        }
    }
    return store->info != NULL;
}

static void save(struct frame_store *store)
{
    const struct debug_info *info = store->info;
    if (!store->cache_path || info->problem || interrupt_pending())
        return;
    if (info->shared_file)
        chain_table_add_source(&store->answers, info->shared_file->path,
                               &info->shared_file->status);
    vector_foreach (file, &info->split.files)
        chain_table_add_source(&store->answers, (*file)->path, &(*file)->status);
    cache_entry_write(store->cache_path, &store->answers);
}

void binary_inline_chains(struct binary *binary, const uint64_t *addresses, size_t count,
                          enum source_detail detail, struct inline_chain *chains)
{
    for (size_t i = 0; i < count; i++)
        chains[i] = (struct inline_chain){0};
    bool has_dwarf = binary_dwarf_file(binary) != NULL;
    if (count == 0 || (!has_dwarf && !binary_go_table(binary)))
        return;
    if (!binary->frames)
        binary->frames = frame_store_create(binary);
    struct frame_store *store = binary->frames;
    AUTO_VECTOR source_frame_vector frames = {0};
    bool has_news = false;
    for (size_t i = 0; i < count && !interrupt_pending(); i++) {
        const struct answer *known = chain_table_find(&store->answers, addresses[i], detail);
        if (known) {
            chains[i] = known->chain;
        } else if (!has_dwarf || open_debug_info(binary)) {
            frames.count = 0;
            if (has_dwarf)
                chain_read(store->info, addresses[i], detail, &frames);
            else
                go_table_frames(binary_go_table(binary), addresses[i], &frames);
            struct answer answer = {{frames.items, frames.count}, detail};
            chains[i] = chain_table_add(&store->answers, addresses[i], answer);
            has_news = true;
        }
    }
    if (has_news && has_dwarf)
        save(store);
}

const char *binary_debug_problem(const struct binary *binary)
{
    return binary->frames && binary->frames->info ? binary->frames->info->problem : NULL;
}
