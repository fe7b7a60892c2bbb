/* Named address ranges, from an ELF file, the kernel or a perf map. A zeroed table is empty. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/arena.h"
#include "base/vector.h"

struct symbol {
    uint64_t start;
    uint64_t end;
    const char *name; /* as in the file, without a version; NULL if only the bounds are known */
    const char *file; /* of a file-local symbol: its FILE symbol's name; else NULL */
    bool is_local;
};

typedef VECTOR(struct symbol) symbol_vector;

/* A function that the compiler or the linker folded into an identical one. */
struct folded_symbol {
    uint64_t start;
    const char *name;
};

struct symbol_table {
    VECTOR(struct folded_symbol) folded; /* ascending */
    symbol_vector symbols;               /* ascending and disjoint */
    struct arena names;                  /* for names that live nowhere else */
};

/* The symbol that covers the address, and never merely the nearest. NULL if there is none. */
const struct symbol *symbol_table_find(const struct symbol_table *table, uint64_t address);

/* The first of the functions that were folded into a symbol, and in `*count` how many there are. */
const struct folded_symbol *symbol_table_folded_into(const struct symbol_table *table,
                                                     const struct symbol *symbol, size_t *count);

static inline bool symbol_is_plt_stub(const struct symbol *symbol)
{
    return symbol->name && slice_ends_with(slice_of(symbol->name), "@plt");
}

void symbol_table_deinit(struct symbol_table *table);
