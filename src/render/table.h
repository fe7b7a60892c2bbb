/* Rows of cells in aligned columns. On a terminal, a table is made to fit the width. */
#pragma once

#include "base/arena.h"
#include "base/vector.h"
#include "render/output.h"

/* What becomes of a cell that is too wide. */
enum cell_kind {
    CELL_TEXT, /* in the last column, it goes on in further lines */
    CELL_NAME, /* it is shortened in the middle, and stays distinct from the other names */
    CELL_CODE, /* it loses its end */
    CELL_LINE, /* it spans the row, and loses its end */
};

struct table_cell {
    const char *text; /* NULL ends a row */
    enum style style;
    enum cell_kind kind;
    const char *before,
        *after; /* for a name or code: what stands around it, such as a tree's lines */
};

/* Set `layout` and perhaps `spare_column`, and zero the rest. */
struct table {
    /* A letter for each column: r aligns it to the right, and l to the left. A capital puts two
     * spaces before the column in place of one, where there is room. */
    const char *layout;
    size_t spare_column; /* if not 0, the column to leave out where names have too little room */
    VECTOR(struct table_cell) cells;
    struct arena text;
    struct buffer scratch;
};

#define AUTO_TABLE CLEANUP(table_deinit)

/* These add a cell to the current row. They copy the text, and make it printable. All names and
 * code of a table are in one column. */
void table_add(struct table *table, enum style style, const char *text);
PRINTF_LIKE(3) void table_format(struct table *table, enum style style, const char *format, ...);
void table_add_name(struct table *table, enum style style, const char *before, const char *name,
                    const char *after);
void table_add_code(struct table *table, enum style style, const char *before, const char *text);

void table_end_row(struct table *table);

/* A row of headings, given as "flat|cum|name". */
void table_add_headings(struct table *table, const char *names);

/* A row of one cell that spans all columns. */
PRINTF_LIKE(3) void table_add_line(struct table *table, enum style style, const char *format, ...);

/* May shorten the table's names. */
void table_write(struct table *table, struct output *output);
void table_deinit(struct table *table);
