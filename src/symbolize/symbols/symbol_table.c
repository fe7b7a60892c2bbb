#include "symbolize/symbols/symbol_table.h"

#include "base/bisect.h"

static int compare_address_to_symbol(const void *key, const void *element)
{
    uint64_t address = *(const uint64_t *)key;
    const struct symbol *symbol = element;
    return address < symbol->start ? -1 : address >= symbol->end;
}

const struct symbol *symbol_table_find(const struct symbol_table *table, uint64_t address)
{
    if (table->symbols.count == 0)
        return NULL;
    return bsearch(&address, table->symbols.items, table->symbols.count, sizeof(struct symbol),
                   compare_address_to_symbol);
}

static bool starts_before(const void *folded, const void *address)
{
    return ((const struct folded_symbol *)folded)->start < *(const uint64_t *)address;
}

const struct folded_symbol *symbol_table_folded_into(const struct symbol_table *table,
                                                     const struct symbol *symbol, size_t *count)
{
    size_t first = vector_count_preceding(&table->folded, starts_before, &symbol->start);
    *count = vector_count_preceding(&table->folded, starts_before, &(uint64_t){symbol->start + 1}) -
             first;
    return *count ? &table->folded.items[first] : NULL;
}

void symbol_table_deinit(struct symbol_table *table)
{
    vector_deinit(&table->folded);
    vector_deinit(&table->symbols);
    arena_deinit(&table->names);
}
