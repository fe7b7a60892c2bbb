/* Split DWARF: the half of a unit that lies in a .dwo file, or in a .dwp package of them.
 * libdw's own search knows no package and no moved tree, and would open even a FIFO. */
#pragma once

#include "symbolize/dwarf/debug_sources.h"
#include "symbolize/dwarf/split_ranges.h"

struct split_unit {
    Dwarf_Die top;
    struct split_tables tables;
};

/* Owns the files that it opened. A zeroed one is empty and ready. */
struct split_units {
    VECTOR(struct elf_file *) files;
    VECTOR(struct debug_sections *) sections;
    VECTOR(struct package) packages;
    bool packages_are_found;
};

/* The file that a skeleton names, or NULL if the unit is whole. */
const char *split_unit_file_name(Dwarf_Die *skeleton);

/* Finds the skeleton's split unit, in a .dwp or .dwo file. `sections` hold the skeleton. */
bool split_units_find(struct split_units *units, const struct debug_sources *sources,
                      const struct debug_sections *sections, Dwarf_Die *skeleton,
                      struct split_unit *split);

void split_units_deinit(struct split_units *units);
