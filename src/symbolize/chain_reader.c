#include "symbolize/chain_reader.h"

#include "base/interrupt.h"
#include "symbolize/cache/cache_files.h"
#include "symbolize/dwarf/inline_chain.h"

void chain_reader_use_cache(struct chain_reader *reader)
{
    reader->cache_path = cache_entry_path(reader->sources.file, reader->sources.dwarf_file);
    if (reader->cache_path)
        cache_entry_read(reader->cache_path, &reader->known);
}

/* Ctrl-C stops inflation half way, which looks like missing DWARF. The next command must start
 * anew. The cache is left out of that, as the list of the files behind its chains is lost too. */
static void forget_debug_info(struct chain_reader *reader)
{
    debug_info_destroy(reader->info);
    reader->info = NULL;
    free(reader->cache_path);
    reader->cache_path = NULL;
}

/* Returns false if it is interrupted. */
static bool read_frames(struct chain_reader *reader, uint64_t address, enum source_detail detail,
                        source_frame_vector *frames)
{
    frames->count = 0;
    if (!reader->sources.dwarf_file) {
        go_table_frames(reader->go_table, address, frames);
        return true;
    }
    if (!reader->info)
        reader->info = debug_info_create(&reader->sources);
    if (!interrupt_pending())
        inline_chain_read(reader->info, address, detail, frames);
    if (interrupt_pending())
        forget_debug_info(reader);
    return reader->info != NULL;
}

/* Chains from incomplete DWARF are not kept, so that the missing part is looked for next time. */
static void write_cache(struct chain_reader *reader)
{
    const struct debug_info *info = reader->info;
    if (!reader->cache_path || !info || info->problem || interrupt_pending())
        return;
    if (info->dwz_file)
        chain_table_add_source(&reader->known, info->dwz_file->path, &info->dwz_file->status);
    vector_foreach (file, &info->split.files)
        chain_table_add_source(&reader->known, (*file)->path, &(*file)->status);
    cache_entry_write(reader->cache_path, &reader->known);
}

void chain_reader_read(struct chain_reader *reader, const uint64_t *addresses, size_t count,
                       enum source_detail detail, struct inline_chain *chains)
{
    AUTO_VECTOR source_frame_vector frames = {0};
    bool has_grown = false;
    for (size_t i = 0; i < count && !interrupt_pending(); i++) {
        const struct chain_entry *known = chain_table_find(&reader->known, addresses[i], detail);
        if (known) {
            chains[i] = known->chain;
        } else if (read_frames(reader, addresses[i], detail, &frames)) {
            struct chain_entry entry = {{frames.items, frames.count}, detail};
            chains[i] = chain_table_add(&reader->known, addresses[i], entry);
            has_grown = true;
        }
    }
    if (has_grown)
        write_cache(reader);
}

const char *chain_reader_problem(const struct chain_reader *reader)
{
    return reader->info ? reader->info->problem : NULL;
}

void chain_reader_deinit(struct chain_reader *reader)
{
    debug_info_destroy(reader->info);
    chain_table_deinit(&reader->known);
    free(reader->cache_path);
    *reader = (struct chain_reader){0};
}
