/* The source files that a unit refers to by number. They are in the header of its line table,
 * which libdw will not read without running the whole line program. */
#pragma once

#include "base/arena.h"
#include "symbols/dwarf/sections.h"

struct file_entry {
    struct slice name;
    uint64_t directory;
    const char *path; /* NULL until it is asked for */
};

typedef VECTOR(struct file_entry) file_entries;

/* Points into the sections. A zeroed one is empty. */
struct file_table {
    file_entries directories; /* the first is where the compiler ran */
    file_entries files;
};

/* `unit` is the top entry of a unit of `sections`. A damaged table is read as far as it goes. */
void file_table_read(struct file_table *table, const struct debug_sections *sections,
                     Dwarf_Die *unit);

/* The whole path, without `.` and `..` where they can go, kept in `strings`; "" if unknown. */
const char *file_table_path(struct file_table *table, uint64_t number, struct arena *strings);

void file_table_deinit(struct file_table *table);
