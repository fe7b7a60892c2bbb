/* What `list` and `disasm` both start from: the matching functions, and their source files. */
#pragma once

#include "analysis/graph/ranking.h"
#include "report/report.h"
#include "symbolize/source/source_files.h"

struct listing_settings {
    const char *pattern;
    enum sort_order order;
    size_t most_functions;

    /* Where to look for source files, as the options of these names say. */
    const char *source_path;
    const char *trim_path;
    const char *sysroot;
};

struct listed_source {
    struct source_description description;
    struct source_file *file; /* NULL until it is looked for */
};

/* A zeroed one is empty. */
struct listing {
    struct report *report;
    struct graph graph;
    id_vector nodes; /* the functions to list, in order */

    struct source_search search;
    struct blob_pool recorded_paths;
    VECTOR(struct listed_source) sources; /* by recorded path */
};

/* Opens the report's view, adds its header, and finds the functions. The listing must start zeroed,
 * and be deinitialised even if this fails. */
MUST_CHECK struct error *listing_init(struct listing *listing, struct report *report,
                                      struct query query, const struct listing_settings *settings);
void listing_deinit(struct listing *listing);

/* Finds and opens a source file, or gives the result of an earlier search. The result lasts as long
 * as the listing, and its path is NULL if the file was not found. */
const struct source_file *listing_source_file(struct listing *listing, const char *recorded_path);
