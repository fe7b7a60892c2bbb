/* The address ranges of the entries of a split unit. These hold only indexes into tables of the
 * binary, which libdw can follow only if it has found and opened the .dwo file itself. */
#pragma once

#include "base/address_ranges.h"
#include "symbolize/dwarf/sections.h"

/* What the entries of one split unit refer to. */
struct split_tables {
    const struct elf_file *file; /* for the byte order */
    struct slice entries;        /* the .debug_info.dwo that holds the unit */
    struct slice addresses;      /* .debug_addr, from the unit's first address on */
    struct slice lists;          /* the unit's part of .debug_rnglists.dwo, or of .debug_ranges */
    uint64_t base_address;
    Dwarf_Half version;
    uint8_t address_size;
    uint8_t offset_size;
};

/* Collects the tables of a split unit. `skeleton` is the unit's top entry in the binary, whose
 * sections are `own`. `top` is its top entry in the .dwo or .dwp file, whose sections are
 * `split`. */
struct split_tables split_tables_of(const struct debug_sections *own, Dwarf_Die *skeleton,
                                    const struct section_bytes *split, Dwarf_Die *top);

/* Appends the entry's ranges, as far as they can be read, with owner 0. */
void split_ranges_read(const struct split_tables *tables, Dwarf_Die *die, address_ranges *ranges);
