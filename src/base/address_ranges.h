/* Address ranges that may nest or overlap, flattened so that each address has one owner. */
#pragma once

#include "base/id_table.h"
#include "base/vector.h"

struct address_range {
    uint64_t start;
    uint64_t end;
    uint32_t owner;
};

typedef VECTOR(struct address_range) address_ranges;

/* By start, then the longer first, then by owner. */
void address_ranges_sort(address_ranges *ranges);

/* Makes the ranges ascending and disjoint. Where they overlap, the one that starts later wins,
 * then the shorter, then the greater owner; an outer range resumes after an inner one. */
void address_ranges_flatten(address_ranges *ranges);

/* The owner of the address among flattened ranges, or NO_ID. */
uint32_t address_ranges_find(const address_ranges *ranges, uint64_t address);
