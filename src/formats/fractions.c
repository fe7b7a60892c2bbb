#include "formats/fractions.h"

#include <float.h>
#include <math.h>

#define FINEST_SCALE 1000000000

/* Decimals are dropped to keep the scaled total below this, so that many profiles can be added. */
#define LARGEST_SCALED_TOTAL 1e15L

/* Whether the value is an integer, to within the rounding error of a double. */
static bool is_whole(long double value)
{
    return fabsl(value - rintl(value)) <= fabsl(value) * 2 * DBL_EPSILON;
}

void decimal_need_add(struct decimal_need *need, long double value, long double amount)
{
    need->magnitude += fabsl(amount);
    need->scale = MAX(need->scale, 1);
    while (need->scale < FINEST_SCALE && !is_whole(value * need->scale))
        need->scale *= 10;
}

int64_t decimal_need_scale(struct decimal_need need)
{
    int64_t scale = MAX(need.scale, 1);
    while (scale > 1 && !islessequal(need.magnitude * scale, LARGEST_SCALED_TOTAL))
        scale /= 10;
    return scale;
}

struct error *fractions_store(const fraction_vector *fractions, struct column *column)
{
    struct decimal_need need = {0};
    vector_foreach (value, fractions)
        decimal_need_add(&need, *value, *value);
    column->scale = decimal_need_scale(need);
    for (uint32_t sample = 0; sample < fractions->count; sample++) {
        long double value = rintl(fractions->items[sample] * column->scale);
        if (!islessequal(fabsl(value), (long double)INT64_MAX))
            return overflow_error();
        TRY(column_add(column, sample, (int64_t)value, 0));
    }
    return NULL;
}
