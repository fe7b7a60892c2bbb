/* The paths at which binaries and debug files may be. Nothing here looks at a file. */
#pragma once

#include "base/vector.h"
#include "resolve/modules/settings.h"

/* Borrows all that it points to. */
struct search_scope {
    const struct symbol_settings *settings;
    const string_vector *named; /* the files that the user named */
    const char *recorded_path;  /* the binary's, where it was profiled; or "" */
    const char *const *profile_directories;
    size_t profile_directory_count;
};

#define AUTO_PATHS CLEANUP(string_vector_deinit)

/* These add to `paths`, the likeliest first. A build id may be "". */
void search_binary_paths(const struct search_scope *scope, const char *build_id,
                         string_vector *paths);

void search_named_paths(const struct search_scope *scope, string_vector *paths);

/* For the debug file with this build id. */
void search_debug_paths(const struct search_scope *scope, const char *build_id,
                        string_vector *paths);

/* For a file that the one at `referrer` calls `link`: a debug link, a dwz file, split DWARF. */
void search_linked_paths(const struct search_scope *scope, const char *referrer, const char *link,
                         string_vector *paths);

/* Where perf's build-id cache may be, or an unpacked `perf archive`, which has the same layout. */
void search_perf_cache_directories(const struct search_scope *scope, string_vector *directories);

/* In those folders, where `kind` is "elf", "debug" or "vdso". */
void search_perf_cache_paths(const struct search_scope *scope, const char *build_id,
                             const char *kind, string_vector *paths);
