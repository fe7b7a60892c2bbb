/* A binary's DWARF, over all the files that it is spread across. Units are read when first hit. */
#pragma once

#include "symbolize/binary.h"
#include "symbolize/dwarf/compile_unit.h"
#include "symbolize/dwarf/line_table.h"
#include "symbolize/dwarf/split_units.h"

/* What is known of a function, wherever in one unit it is inlined. */
struct known_function {
    const char *symbol;        /* of its out-of-line copy, or NULL */
    struct source_frame frame; /* its name is NULL until it is first needed */
};

struct unit_state {
    struct unit unit;
    bool is_indexed;
    KEY_POOL(void *) origins; /* the entries that all copies of a function refer to */
    VECTOR(struct known_function) functions; /* by origin */
};

struct debug_info {
    struct binary *binary;
    struct debug_sections own;
    Dwarf *own_dwarf;             /* NULL if it cannot be read */
    struct elf_file *shared_file; /* dwz's, or NULL */
    struct debug_sections shared;
    Dwarf *shared_dwarf;
    struct split_units split;
    char *problem; /* the first thing that was missing or damaged, or NULL */

    VECTOR(struct unit_state) units;
    address_ranges unit_ranges;
    KEY_POOL(Dwarf_CU *) line_table_owners;
    VECTOR(struct line_table) line_tables;
    struct die_parents parents;
    struct arena strings;
};

/* Borrows the binary, which must have DWARF. What cannot be read is left out, and is a problem. */
struct debug_info *debug_info_create(struct binary *binary);
void debug_info_destroy(struct debug_info *info);

/* The unit that covers the address, indexed; or NULL. */
struct unit_state *debug_info_unit_at(struct debug_info *info, uint64_t address);

/* What `unit` knows of the function of which `die` is a copy. The next call may move it. */
struct known_function *unit_function_of(struct unit_state *state, const Dwarf_Die *die);

/* The line table for an entry of `holder`, met while reading `unit`. The next call may move it. */
struct line_table *debug_info_line_table(struct debug_info *info, const struct unit *unit,
                                         Dwarf_CU *holder);
