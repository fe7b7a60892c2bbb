/* The text of /proc/kallsyms, which is also that of System.map. */
#pragma once

#include "symbolize/symbols/symbol_table.h"

/* Fills an empty table with the functions. Each ends where the next symbol starts.
 * Without `with_modules`, only the kernel proper is taken. */
void kallsyms_parse(struct slice text, bool with_modules, struct symbol_table *table);

/* Finds the address of the symbol `name`. Returns false if the text has none. */
bool kallsyms_address_of(struct slice text, const char *name, uint64_t *address);
