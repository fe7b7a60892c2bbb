#include "symbolize/symbols/symbol_table.h"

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

void symbol_table_deinit(struct symbol_table *table)
{
    vector_deinit(&table->symbols);
    arena_deinit(&table->names);
}
