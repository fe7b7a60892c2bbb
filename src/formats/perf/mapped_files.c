#include "formats/perf/mapped_files.h"

static bool are_different(struct file_identity a, struct file_identity b)
{
    return (a.inode && b.inode && a.inode != b.inode) ||
           (a.generation && b.generation && a.generation != b.generation);
}

bool mapped_files_add(struct mapped_files *files, struct slice path, struct file_identity file,
                      bool has_listed_build_id)
{
    slice_take_suffix(&path, " (deleted)");
    uint32_t id = blob_pool_intern(&files->paths, path);
    vector_extend(&files->by_path, (size_t)id + 1);
    struct mapped_path *known = &files->by_path.items[id];
    bool is_other = are_different(known->last, file);
    if (files->is_complete)
        return !is_other;
    known->had_other_file |= is_other;
    files->gave_wrong_build_id |= is_other && has_listed_build_id;
    if (is_other || !known->last.inode || file.generation)
        known->last = file;
    return true;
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
