/* Rows of cells in aligned columns. */
#pragma once

#include "base/arena.h"
#include "base/vector.h"
#include "render/output.h"

struct table_cell {
    const char *text; /* NULL ends a row */
    enum style style;
    bool spans_row;
};

/* Set `layout`, and zero the rest. */
struct table {
    /* A letter for each column: r or l for its alignment, in capitals for a wider gap before it. */
    const char *layout;
    /* If its last column holds names: on how many lines of a terminal one may wrap before it loses
     * its inner template arguments. With 1, it is then cut as well. */
    size_t name_lines;
    VECTOR(struct table_cell) cells;
    struct arena text;
};

#define AUTO_TABLE CLEANUP(table_deinit)

/* These copy the text, and make it printable. */
void table_add(struct table *table, enum style style, const char *text);
PRINTF_LIKE(3) void table_format(struct table *table, enum style style, const char *format, ...);
void table_end_row(struct table *table);

/* A row of the headings that `names` has between bars. */
void table_add_headings(struct table *table, const char *names);

/* A row that keeps to no columns. */
PRINTF_LIKE(3) void table_add_line(struct table *table, enum style style, const char *format, ...);

void table_write(const struct table *table, struct output *output);
void table_deinit(struct table *table);
