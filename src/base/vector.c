#include "base/vector.h"

#include <string.h>

#include "base/memory.h"

enum { FIRST_CAPACITY = 8 };

typedef VECTOR(void) any_vector;

void *vector_grow(void *items, size_t *capacity, size_t wanted, size_t item_size)
{
    size_t doubled = *capacity ? *capacity * 2 : FIRST_CAPACITY;
    *capacity = MAX(wanted, doubled);
    return reallocate(items, *capacity, item_size);
}

void vector_zero_fill(void *items, size_t *count, size_t wanted, size_t item_size)
{
    memset((char *)items + *count * item_size, 0, (wanted - *count) * item_size);
    *count = wanted;
}

void vector_deinit(void *vector)
{
    free_pointer_at(vector);
    memset(vector, 0, sizeof(any_vector));
}

bool string_vector_has(const string_vector *strings, const char *wanted)
{
    vector_foreach (string, strings) {
        if (strcmp(*string, wanted) == 0)
            return true;
    }
    return false;
}

void string_vector_deinit(string_vector *strings)
{
    vector_foreach (string, strings)
        free(*string);
    vector_deinit(strings);
}
