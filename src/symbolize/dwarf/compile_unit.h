/* The code of one compilation unit: its functions, and the calls that were inlined into them. */
#pragma once

#include "base/address_ranges.h"
#include "symbolize/dwarf/die.h"
#include "symbolize/dwarf/split_ranges.h"

/* A function, or an inlined call. */
struct scope {
    Dwarf_Die die;
    uint32_t parent; /* the scope that it was inlined into, or NO_ID */
    bool is_expanded;
    address_ranges inlined; /* of an expanded function: the innermost scope of each address */
};

struct unit {
    Dwarf_Die skeleton; /* has the line table; it is `top` unless the unit is split */
    Dwarf_Die top;
    struct split_tables split_tables; /* if it is split */
    uint64_t lowest_code;             /* linkers move discarded code to addresses below this */
    VECTOR(struct scope) scopes;
    address_ranges functions;
};

/* Adds the ranges of an entry of the unit that hold real code. Returns whether there are any. */
bool unit_add_ranges(const struct unit *unit, Dwarf_Die *die, uint32_t owner,
                     address_ranges *ranges);

/* Finds the functions, given the members up to `lowest_code`. */
void unit_index(struct unit *unit);

/* The innermost scope that holds the address, or NO_ID. It may move the scopes. */
uint32_t unit_scope_at(struct unit *unit, uint64_t address);

/* The language of the unit that holds `die`, or else of this one, is C++. */
bool unit_is_cxx(struct unit *unit, Dwarf_Die *die);

void unit_deinit(struct unit *unit);
