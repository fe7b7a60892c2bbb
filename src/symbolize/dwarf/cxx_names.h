/* GCC gives no linkage name to C++ functions of internal linkage, lambdas among them. This spells
 * one from the entry's scopes and parameters, as the demangler would. */
#pragma once

#include "base/buffer.h"
#include "symbolize/dwarf/die.h"

/* Adds the function's name to `out`. DWARF lacks the number that the demangler shows for a lambda,
 * so one is written as {lambda(int)@LINE:COLUMN}. */
void cxx_spell_function(struct die_parents *parents, Dwarf_Die *function, struct buffer *out);
