/* Collects values that may have fractions, to store them in a column as scaled integers. */
#pragma once

#include "profile/input.h"

/* By sample. A long double also holds every 64-bit integer exactly. */
typedef VECTOR(long double) fraction_vector;

static inline void fractions_add(fraction_vector *fractions, uint32_t sample, long double value)
{
    vector_extend(fractions, (size_t)sample + 1);
    fractions->items[sample] += value;
}

/* Adds the values to a column that has none, with the least scale that keeps their decimals.
 * Fails on overflow. */
MUST_CHECK struct error *fractions_store(const fraction_vector *fractions, struct column *column);
