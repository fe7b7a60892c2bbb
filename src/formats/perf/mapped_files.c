#include "formats/perf/mapped_files.h"

static bool are_different(struct file_identity a, struct file_identity b)
{
    return (a.inode && b.inode && a.inode != b.inode) ||
           (a.generation && b.generation && a.generation != b.generation);
}

void mapped_files_add(struct mapped_files *files, struct mapping_description *mapping,
                      struct file_identity file)
{
    struct slice path = mapping->path;
    slice_take_suffix(&path, " (deleted)");
    if (!file.inode || module_kind_of_path(path) != MODULE_FILE)
        return;
    uint32_t id = blob_pool_intern(&files->paths, path);
    vector_extend(&files->by_path, (size_t)id + 1);
    struct mapped_path *known = &files->by_path.items[id];
    bool is_other = are_different(known->last, file);
    if (!files->is_complete) {
        known->had_other_file |= is_other;
        files->has_replacement |= is_other;
        if (is_other || !known->last.generation)
            known->last = file;
    } else if (is_other) {
        mapping->build_id = slice_of("");
        /* Modules without a build id are told apart by inode. If the later file got the same inode,
         * this mapping is given a made-up one, so that the two remain different modules. */
        if (file.inode == known->last.inode)
            mapping->inode = UINT64_MAX - file.generation;
    }
}

bool mapped_files_had_several(const struct mapped_files *files, struct slice path)
{
    uint32_t id = blob_pool_find(&files->paths, path);
    return id < files->by_path.count && files->by_path.items[id].had_other_file;
}

void mapped_files_deinit(struct mapped_files *files)
{
    blob_pool_deinit(&files->paths);
    vector_deinit(&files->by_path);
}
