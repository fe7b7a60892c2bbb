/* Binary search for a boundary, where bsearch finds only what is equal. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef bool item_precedes(const void *item, const void *key);

/* Counts the items that precede the key, which must all be at the start of the array. The function
 * is inline so that the predicate is inlined too. */
static inline size_t count_preceding(const void *items, size_t count, size_t item_size,
                                     item_precedes *precedes, const void *key)
{
    size_t low = 0;
    for (size_t high = count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (precedes((const char *)items + middle * item_size, key))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

#define vector_count_preceding(vector, precedes, key)                                              \
    count_preceding((vector)->items, (vector)->count, sizeof *(vector)->items, precedes, key)
