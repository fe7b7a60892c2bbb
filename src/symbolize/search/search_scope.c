#include "symbolize/search/search_scope.h"

#include "base/memory.h"
#include "base/path.h"
#include "symbolize/elf/build_id.h"

static const char SYSTEM_DEBUG_DIRECTORY[] = "/usr/lib/debug";

static void add_copies(const string_vector *from, string_vector *to)
{
    vector_foreach (text, from)
        vector_push(to, string_copy(*text));
}

struct search_scope search_scope_copy(const struct search_scope *scope)
{
    struct search_scope copy = {
        .binary_path = string_copy(scope->binary_path),
        .sysroot = string_copy(scope->sysroot),
        .recorded_path = string_copy(scope->recorded_path),
        .asks_debuginfod = scope->asks_debuginfod,
    };
    add_copies(&scope->named, &copy.named);
    add_copies(&scope->profile_directories, &copy.profile_directories);
    return copy;
}

void search_scope_deinit(struct search_scope *copy)
{
    free((char *)copy->binary_path);
    free((char *)copy->sysroot);
    free((char *)copy->recorded_path);
    string_vector_deinit(&copy->named);
    string_vector_deinit(&copy->profile_directories);
}

static void add_binary_path_directories(const struct search_scope *scope,
                                        string_vector *directories)
{
    struct slice rest = slice_of(scope->binary_path);
    for (struct slice directory; slice_take_field(&rest, ':', &directory);) {
        if (directory.size)
            vector_push(directories, slice_copy(directory));
    }
}

static void add_profile_directories(const struct search_scope *scope, string_vector *directories)
{
    add_copies(&scope->profile_directories, directories);
}

static void add_debug_roots(const struct search_scope *scope, string_vector *directories)
{
    add_binary_path_directories(scope, directories);
    if (scope->sysroot[0])
        vector_push(directories, path_join(scope->sysroot, SYSTEM_DEBUG_DIRECTORY));
    vector_push(directories, string_copy(SYSTEM_DEBUG_DIRECTORY));
}

/* Adds the paths for a build id under `directory`, as GDB, pprof and debuginfod lay them out. */
static void add_by_build_id(const char *directory, const char *build_id, const char *name,
                            const char *suffix, string_vector *paths)
{
    AUTO_PATHS string_vector spellings = {0};
    build_id_spellings(build_id, &spellings);
    vector_foreach (spelling, &spellings) {
        const char *id = *spelling;
        vector_push(paths, string_format("%s/.build-id/%.2s/%s%s", directory, id, id + 2, suffix));
        vector_push(paths, string_format("%s/%.2s/%s%s", directory, id, id + 2, suffix));
        vector_push(paths, string_format("%s/%s%s", directory, id, suffix));
        vector_push(paths, string_format("%s/%s/%s", directory, id, name));
        vector_push(paths, string_format("%s/%s/%s", directory, id,
                                         suffix[0] ? "debuginfo" : "executable"));
    }
}

/* A `perf archive` holds the contents of the cache folder, and perf advises unpacking it in
 * `.debug`. So each folder is tried both as it is and with `.debug` added. */
void search_perf_cache_directories(const struct search_scope *scope, string_vector *directories)
{
    AUTO_PATHS string_vector unpacked = {0};
    add_binary_path_directories(scope, &unpacked);
    add_profile_directories(scope, &unpacked);
    vector_push(&unpacked, string_copy("."));
    vector_foreach (directory, &unpacked) {
        vector_push(directories, string_copy(*directory));
        vector_push(directories, path_join(*directory, ".debug"));
    }
    const char *chosen = getenv("PERF_BUILDID_DIR");
    const char *home = getenv("HOME");
    if (chosen && chosen[0])
        vector_push(directories, string_copy(chosen));
    if (home)
        vector_push(directories, path_join(home, ".debug"));
}

void search_perf_cache_paths(const struct search_scope *scope, const char *build_id,
                             const char *kind, string_vector *paths)
{
    AUTO_PATHS string_vector directories = {0};
    AUTO_PATHS string_vector spellings = {0};
    search_perf_cache_directories(scope, &directories);
    build_id_spellings(build_id, &spellings);
    vector_foreach (directory, &directories) {
        vector_foreach (id, &spellings) {
            char *entry = string_format("%s/.build-id/%.2s/%s", *directory, *id, *id + 2);
            vector_push(paths, path_join(entry, kind));
            vector_push(paths, entry); /* the file itself, before perf 4.8 */
        }
    }
}

void search_named_paths(const struct search_scope *scope, string_vector *paths)
{
    add_copies(&scope->named, paths);
}

static void add_configured_paths(const struct search_scope *scope, const char *build_id,
                                 string_vector *paths)
{
    const char *name = path_base_name(scope->recorded_path);
    AUTO_PATHS string_vector directories = {0};
    add_binary_path_directories(scope, &directories);
    vector_foreach (directory, &directories) {
        add_by_build_id(*directory, build_id, name, "", paths);
        vector_push(paths, path_join(*directory, name));
        vector_push(paths, path_join(*directory, scope->recorded_path));
    }
    if (scope->sysroot[0])
        vector_push(paths, path_join(scope->sysroot, scope->recorded_path));
}

void search_binary_paths(const struct search_scope *scope, const char *build_id,
                         string_vector *paths)
{
    const char *name = path_base_name(scope->recorded_path);
    add_configured_paths(scope, build_id, paths);
    vector_push(paths, string_copy(scope->recorded_path));
    AUTO_PATHS string_vector directories = {0};
    add_profile_directories(scope, &directories);
    vector_push(&directories, string_copy("."));
    vector_foreach (directory, &directories) {
        vector_push(paths, path_join(*directory, name));
        if (scope->recorded_path[0] != '/')
            vector_push(paths, path_join(*directory, scope->recorded_path));
        add_by_build_id(*directory, build_id, name, "", paths);
    }
    search_perf_cache_paths(scope, build_id, "elf", paths);
    add_by_build_id(SYSTEM_DEBUG_DIRECTORY, build_id, name, "", paths);
}

void search_debug_paths(const struct search_scope *scope, const char *build_id,
                        string_vector *paths)
{
    AUTO_FREE char *name = string_format("%s.debug", path_base_name(scope->recorded_path));
    AUTO_PATHS string_vector directories = {0};
    add_debug_roots(scope, &directories);
    add_profile_directories(scope, &directories);
    vector_foreach (directory, &directories)
        add_by_build_id(*directory, build_id, name, ".debug", paths);
    search_perf_cache_paths(scope, build_id, "debug", paths);
}

/* The tree may have moved, so each tail of the link is tried, the longest first. */
static void add_tails(const char *directory, const char *link, string_vector *paths)
{
    enum { MOST_COMPONENTS = 32 };
    size_t first = paths->count;
    for (const char *tail = link; tail && paths->count - first < MOST_COMPONENTS;
         tail = strchr(tail + 1, '/'))
        vector_push(paths, path_join(directory, tail));
}

void search_linked_paths(const struct search_scope *scope, const char *referrer, const char *link,
                         string_vector *paths)
{
    if (!link[0])
        return;
    if (link[0] == '/') {
        if (scope->sysroot[0])
            vector_push(paths, path_join(scope->sysroot, link));
        vector_push(paths, string_copy(link));
    }
    AUTO_FREE char *real_path = realpath(referrer, NULL);
    AUTO_FREE char *home = path_directory(real_path ? real_path : referrer);
    AUTO_FREE char *recorded_home = path_directory(scope->recorded_path);
    AUTO_PATHS string_vector directories = {0};
    vector_push(&directories, string_copy(home));
    vector_push(&directories, path_directory(referrer));
    vector_push(&directories, path_join(home, ".debug"));
    add_profile_directories(scope, &directories);
    AUTO_PATHS string_vector roots = {0};
    add_debug_roots(scope, &roots);
    vector_foreach (root, &roots) {
        vector_push(&directories, string_copy(*root));
        vector_push(&directories, path_join(*root, home));
        vector_push(&directories, path_join(*root, recorded_home));
    }
    vector_push(&directories, string_copy("."));
    vector_foreach (directory, &directories)
        add_tails(*directory, link, paths);
}
