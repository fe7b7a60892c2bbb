/* The code that the kernel generates while it runs, such as BPF programs and ftrace trampolines.
 * KSYMBOL records name it as it comes and goes, and freed addresses are soon used again. */
#pragma once

#include "base/vector.h"

struct ksymbol {
    uint64_t start;
    uint64_t end;
    uint32_t given_frames;
};

/* A zeroed one is empty and ready. */
typedef VECTOR(struct ksymbol) ksymbol_table; /* ascending and disjoint */

/* Removes the symbols that overlap the range. */
void ksymbols_remove(ksymbol_table *table, uint64_t start, uint64_t end);

/* Adds the symbol, and removes any that it overlaps: the records that unregistered those may have
 * been lost. */
void ksymbols_add(ksymbol_table *table, struct ksymbol symbol);

/* The given frames of the symbol that covers the address, or 0. */
uint32_t ksymbols_find(const ksymbol_table *table, uint64_t address);
