/* What annotated source and annotated assembly have in common. */
#pragma once

#include "render/summary.h"
#include "symbols/source_files.h"

/* The source files of one report, each looked for once. Set `search`'s paths, and zero the rest. */
struct source_shelf {
    struct source_search search;
    struct blob_pool paths;
    VECTOR(struct source_file *) files;
};

/* Tells the search where the view's binaries, profiles and sources are. */
void source_shelf_prepare(struct source_shelf *shelf, const struct view *view);

/* The result lives as long as the shelf. Its path is NULL if it was not found. */
const struct source_file *source_shelf_get(struct source_shelf *shelf, const char *recorded);
void source_shelf_deinit(struct source_shelf *shelf);

/* Adds a line of source, printable, with spaces for its tabs. */
void add_source_text(struct buffer *out, struct slice line);

/* "evaluate: flat 980ms (48.13%), cum 980ms (48.13%)", after a blank line. */
void write_function_heading(struct output *output, const struct graph *graph, uint32_t vertex,
                            const struct amounts *amounts);

/* Two cells, flat and cum, with a dot for nothing. Returns the style that the row deserves. */
enum style table_add_costs(struct table *table, const struct amounts *amounts, int64_t flat,
                           int64_t cum, int64_t function_cum);

/* By row: whether to show it, which the caller frees. Where there are more than `longest_unfolded`,
 * long cold stretches keep only `context` rows at each end. */
bool *choose_shown_rows(const bool *is_hot, size_t count, size_t longest_unfolded, size_t context);
