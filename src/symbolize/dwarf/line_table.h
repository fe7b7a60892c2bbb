/* A unit's line table: the source files that it refers to by number, and its line program.
 * libdw will not give the files without running the whole program, which costs far more. */
#pragma once

#include "base/arena.h"
#include "symbolize/dwarf/line_program.h"
#include "symbolize/dwarf/sections.h"

struct file_entry {
    struct slice name;
    uint64_t directory;
    const char *path; /* NULL until it is asked for */
};

typedef VECTOR(struct file_entry) file_entries;

/* Points into the sections. A zeroed one is empty. */
struct line_table {
    file_entries directories; /* the first is where the compiler ran */
    file_entries files;
    struct line_program program;
};

/* `cu` is the top entry of a unit of `sections`. A damaged table is read as far as it goes. */
void line_table_read(struct line_table *table, const struct debug_sections *sections,
                     Dwarf_Die *cu);

/* The normalised path of file `number`, kept in `strings`; "" if it is unknown. */
const char *line_table_path(struct line_table *table, uint64_t number, struct arena *strings);

void line_table_deinit(struct line_table *table);
