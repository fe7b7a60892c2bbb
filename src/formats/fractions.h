/* Collects values that may have fractions, to store them in a column as scaled integers. */
#pragma once

#include "profile/input.h"

/* How finely some numbers must be stored. A zeroed one is for no numbers. */
struct decimal_need {
    int64_t scale;
    long double magnitude;
};

/* The decimals of `value` are to be kept, and `amount` adds to the total. */
void decimal_need_add(struct decimal_need *need, long double value, long double amount);

static inline void decimal_need_merge(struct decimal_need *need, struct decimal_need other)
{
    need->scale = MAX(need->scale, other.scale);
    need->magnitude += other.magnitude;
}

/* The least power of ten that keeps the decimals, as far as the total allows. */
int64_t decimal_need_scale(struct decimal_need need);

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
