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

static int64_t choose_scale(const fraction_vector *fractions)
{
    long double magnitude = 0;
    vector_foreach (value, fractions)
        magnitude += fabsl(*value);
    int64_t scale = 1;
    vector_foreach (value, fractions) {
        while (!is_whole(*value * scale) && scale < FINEST_SCALE &&
               magnitude * scale * 10 <= LARGEST_SCALED_TOTAL)
            scale *= 10;
    }
    return scale;
}

struct error *fractions_store(const fraction_vector *fractions, struct column *column)
{
    column->scale = choose_scale(fractions);
    for (uint32_t sample = 0; sample < fractions->count; sample++) {
        long double value = rintl(fractions->items[sample] * column->scale);
        if (!islessequal(fabsl(value), (long double)INT64_MAX))
            return overflow_error();
        TRY(column_add(column, sample, (int64_t)value, 0));
    }
    return NULL;
}
