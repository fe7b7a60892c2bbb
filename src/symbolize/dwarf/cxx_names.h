/* GCC gives no linkage name to C++ functions of internal linkage, lambdas among them. This spells
 * one from the entry's scopes and parameters, as the demangler would. */
#pragma once

#include "base/buffer.h"
#include "symbolize/dwarf/die.h"

/* A closure has no number here, so it is {lambda(int)@LINE:COLUMN}. */
void cxx_spell_function(struct die_parents *parents, Dwarf_Die *function, struct buffer *out);
