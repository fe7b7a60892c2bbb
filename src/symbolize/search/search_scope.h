/* The paths at which binaries and debug files may be. Nothing here looks at a file. */
#pragma once

#include "base/vector.h"

/* Where to look for the files of one binary. */
struct search_scope {
    const char *binary_path;   /* folders, between colons */
    const char *sysroot;       /* or "" */
    const char *recorded_path; /* the binary's, where it was profiled; or "" */
    string_vector named;       /* the files that the user named */
    string_vector profile_directories;
    bool asks_debuginfod;
};

/* A scope normally borrows its strings. A copy owns them, and needs search_scope_deinit. */
struct search_scope search_scope_copy(const struct search_scope *scope);
void search_scope_deinit(struct search_scope *copy);

#define AUTO_PATHS CLEANUP(string_vector_deinit)

/* The functions below add to `paths`, the likeliest first. A build id may be "". */

/* For the binary itself. */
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

/* For the file with this build id in perf's caches. `kind` is "elf", "debug" or "vdso". */
void search_perf_cache_paths(const struct search_scope *scope, const char *build_id,
                             const char *kind, string_vector *paths);
