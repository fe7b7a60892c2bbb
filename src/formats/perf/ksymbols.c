#include "formats/perf/ksymbols.h"

#include <string.h>

#include "base/bisect.h"

static bool ends_by(const void *symbol, const void *address)
{
    return ((const struct ksymbol *)symbol)->end <= *(const uint64_t *)address;
}

static size_t first_ending_after(const ksymbol_table *table, uint64_t address)
{
    return vector_count_preceding(table, ends_by, &address);
}

void ksymbols_remove(ksymbol_table *table, uint64_t start, uint64_t end)
{
    size_t first = first_ending_after(table, start);
    size_t after = first;
    while (after < table->count && table->items[after].start < end)
        after++;
    if (after == first)
        return;
    memmove(table->items + first, table->items + after,
            (table->count - after) * sizeof *table->items);
    table->count -= after - first;
}

void ksymbols_add(ksymbol_table *table, struct ksymbol symbol)
{
    if (symbol.start >= symbol.end)
        return;
    ksymbols_remove(table, symbol.start, symbol.end);
    size_t index = first_ending_after(table, symbol.start);
    vector_reserve(table, table->count + 1);
    memmove(table->items + index + 1, table->items + index, (table->count - index) * sizeof symbol);
    table->items[index] = symbol;
    table->count++;
}

uint32_t ksymbols_find(const ksymbol_table *table, uint64_t address)
{
    size_t index = first_ending_after(table, address);
    bool is_covered = index < table->count && table->items[index].start <= address;
    return is_covered ? table->items[index].given_frames : 0;
}
