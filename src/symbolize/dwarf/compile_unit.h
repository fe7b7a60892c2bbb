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

struct compile_unit {
    Dwarf_Die skeleton; /* has the line table; it is `top` unless the unit is split */
    Dwarf_Die top;
    struct split_tables split_tables; /* if it is split */
    uint64_t lowest_code;             /* linkers move discarded code to addresses below this */
    VECTOR(struct scope) scopes;
    address_ranges functions;
};

/* Adds the ranges of an entry of the unit that hold real code. Returns whether there are any. */
bool compile_unit_add_ranges(const struct compile_unit *cu, Dwarf_Die *die, uint32_t owner,
                             address_ranges *ranges);

/* Finds the functions, given the members up to `lowest_code`. */
void compile_unit_index(struct compile_unit *cu);

/* The innermost scope that holds the address, or NO_ID. It may move the scopes. */
uint32_t compile_unit_scope_at(struct compile_unit *cu, uint64_t address);

/* The language of the unit that holds `die`, or else of this one, is C++. */
bool compile_unit_is_cxx(struct compile_unit *cu, Dwarf_Die *die);

void compile_unit_deinit(struct compile_unit *cu);
