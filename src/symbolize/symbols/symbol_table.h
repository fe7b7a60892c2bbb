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

struct symbol_table {
    symbol_vector symbols; /* ascending and disjoint */
    struct arena names;    /* for names that live nowhere else */
};

/* The symbol that covers the address, and never merely the nearest. NULL if there is none. */
const struct symbol *symbol_table_find(const struct symbol_table *table, uint64_t address);

static inline bool symbol_is_plt_stub(const struct symbol *symbol)
{
    return symbol->name && slice_ends_with(slice_of(symbol->name), "@plt");
}

void symbol_table_deinit(struct symbol_table *table);
