#include "symbolize/source/source_files.h"

#include "base/memory.h"
#include "base/path.h"

enum { PARENTS_TRIED = 3, MOST_COMPONENTS = 64 };

static const char *without_trimmed_prefix(const char *path, const char *trim_path)
{
    struct slice rest = slice_of(trim_path);
    for (struct slice prefix; slice_take_field(&rest, ':', &prefix);) {
        slice_take_suffix(&prefix, "/");
        if (prefix.size && strncmp(path, prefix.data, prefix.size) == 0 && path[prefix.size] == '/')
            return path + prefix.size + 1;
    }
    return path;
}

static size_t shared_components(const char *a, const char *b)
{
    size_t count = 0;
    for (const char *last = NULL;; count++) {
        const char *suffix = path_suffix(a, count + 1);
        if (suffix == last || !strings_equal(suffix, path_suffix(b, count + 1)))
            return count;
        last = suffix;
    }
}

static void add_folder(string_vector *folders, const char *folder)
{
    if (!string_vector_has(folders, folder))
        vector_push(folders, string_copy(folder));
}

/* A build folder often lies inside the source tree, so the parents of each are worth a look. */
static void add_with_parents(string_vector *folders, const char *folder)
{
    char *current = realpath(folder, NULL);
    for (size_t i = 0; current && i <= PARENTS_TRIED && !strings_equal(current, "/"); i++) {
        add_folder(folders, current);
        AUTO_FREE char *child = current;
        current = path_directory(child);
    }
    free(current);
}

/* Returns how many of the folders, at the start, the user chose. */
static size_t list_folders(const struct source_search *search, string_vector *folders)
{
    struct slice rest = slice_of(search->source_path);
    for (struct slice part; slice_take_field(&rest, ':', &part);) {
        AUTO_FREE char *folder = slice_copy(part);
        add_folder(folders, folder[0] ? folder : ".");
    }
    if (search->sysroot[0])
        add_folder(folders, search->sysroot);
    size_t chosen = folders->count;
    vector_foreach (neighbour, &search->neighbours) {
        AUTO_FREE char *folder = path_directory(*neighbour);
        add_with_parents(folders, folder);
    }
    add_with_parents(folders, ".");
    return chosen;
}

struct best_match {
    const char *recorded;
    const struct source_search *search;
    char *path;
    size_t score;
};

static void consider(struct best_match *best, const char *candidate, size_t components)
{
    struct stat status;
    if (stat(candidate, &status) != 0 || !S_ISREG(status.st_mode))
        return;
    AUTO_FREE char *real = realpath(candidate, NULL);
    size_t shared = real ? shared_components(real, best->recorded) : 0;
    size_t score = MAX(shared, components);
    vector_foreach (other, &best->search->known) {
        if (real && shared_components(real, *other) > score)
            return;
    }
    if (score > best->score) {
        free(best->path);
        best->path = string_copy(candidate);
        best->score = score;
    }
}

static char *find(const char *recorded, const struct source_search *search, string_vector *folders)
{
    const char *wanted = without_trimmed_prefix(recorded, search->trim_path);
    size_t chosen = list_folders(search, folders);
    struct best_match best = {recorded, search};
    if (wanted[0] == '/')
        consider(&best, wanted, SIZE_MAX);
    for (size_t i = 0; i < folders->count && !(best.path && i == chosen); i++) {
        const char *suffix = NULL;
        for (size_t count = 1; suffix != wanted && count <= MOST_COMPONENTS; count++) {
            suffix = path_suffix(wanted, count);
            AUTO_FREE char *candidate = path_join(folders->items[i], suffix);
            consider(&best, candidate, count);
        }
    }
    return best.path;
}

void source_file_open(struct source_file *file, const char *recorded,
                      const struct source_search *search)
{
    *file = (struct source_file){0};
    AUTO_FREE char *path = recorded[0] ? find(recorded, search, &file->tried) : NULL;
    struct stat status;
    if (!path || stat(path, &status) != 0)
        return;
    struct error *error = contents_map(path, &file->contents);
    file->path = error ? NULL : string_copy(path);
    file->modified = status.st_mtime;
    error_destroy(error);
    struct slice rest = file->contents.bytes;
    slice_take_prefix(&rest, UTF8_BYTE_ORDER_MARK);
    for (struct slice line; slice_take_line(&rest, &line);)
        vector_push(&file->lines, line);
}

void source_file_deinit(struct source_file *file)
{
    free(file->path);
    contents_deinit(&file->contents);
    vector_deinit(&file->lines);
    string_vector_deinit(&file->tried);
}
