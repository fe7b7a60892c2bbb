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
    /* A letter for each column: r aligns it to the right, and l to the left. A capital puts two
     * spaces before the column in place of one. */
    const char *layout;
    /* Set this if the last column holds names that may be shortened. It is the number of terminal
     * lines that a row may take before its name loses inner template arguments. If it is 1, a name
     * is also cut to fit. */
    size_t name_lines;
    VECTOR(struct table_cell) cells;
    struct arena text;
    struct buffer scratch;
};

#define AUTO_TABLE CLEANUP(table_deinit)

/* These two add a cell to the current row. They copy the text, and make it printable. */
void table_add(struct table *table, enum style style, const char *text);
PRINTF_LIKE(3) void table_format(struct table *table, enum style style, const char *format, ...);
void table_end_row(struct table *table);

/* A row of headings, given as "flat|cum|name". */
void table_add_headings(struct table *table, const char *names);

/* A row of one cell that spans all columns. */
PRINTF_LIKE(3) void table_add_line(struct table *table, enum style style, const char *format, ...);

void table_write(const struct table *table, struct output *output);
void table_deinit(struct table *table);
