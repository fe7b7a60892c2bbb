/* Scales the inputs of a view so that their sum is that of the base.
 *
 * Rounding each sample would lose every one that comes to less than a half, however many there are.
 * So the measure's scale is made fine enough to hold the fractions, and a report divides by it only
 * once it has its sums. */
#include <math.h>

#include "analysis/view/stages.h"
#include "base/divisors.h"
#include "base/rounding.h"

/* Sums below this are exact as doubles, which is how reports divide them. */
#define LARGEST_EXACT_SUM 0x1p53L

/* What the values of each side are multiplied by. */
struct factors {
    int64_t base; /* the scale grows by the same factor, so the base's true values stay */
    long double inputs;
};

/* The factors are whole numbers if there is room for that, and then nothing is rounded at all. */
static struct factors choose_factors(int64_t sum, int64_t base_sum, long double magnitude)
{
    if (sum == 0)
        return (struct factors){.base = 1};
    int64_t common = greatest_common_divisor(llabs(sum), llabs(base_sum));
    int64_t numerator = (sum < 0 ? -base_sum : base_sum) / common;
    int64_t denominator = llabs(sum) / common;
    long double ratio = (long double)numerator / denominator;
    int64_t room = (int64_t)(LARGEST_EXACT_SUM / (magnitude * fmaxl(fabsl(ratio), 1)));
    if (denominator <= room)
        return (struct factors){denominator, numerator};
    return (struct factors){MAX(room, 1), ratio * MAX(room, 1)};
}

static void refine_scale(struct measure *measure, int64_t factor)
{
    measure->scale *= factor;
    measure->period *= factor;
    measure->total *= factor;
    measure->magnitude *= factor;
    vector_foreach (measured, &measure->inputs)
        measured->factor *= factor;
}

/* `values` has one for each of the view's samples. */
static struct error *scale_values(const struct view *view, struct measure *measure,
                                  value_vector *values, struct factors *factors)
{
    int64_t sums[2] = {0};
    for (size_t i = 0; i < values->count; i++)
        sums[view->samples.items[i].is_base] += values->items[i];
    int64_t largest = MAX(measure->magnitude, MAX(measure->scale, measure->period));
    vector_foreach (measured, &measure->inputs)
        largest = MAX(largest, measured->factor);
    *factors = choose_factors(sums[false], -sums[true], largest);
    refine_scale(measure, factors->base);

    long double magnitude = 0;
    for (size_t i = 0; i < values->count; i++) {
        long double factor = view->samples.items[i].is_base ? factors->base : factors->inputs;
        long double value = values->items[i] * factor;
        magnitude += fabsl(value);
        if (magnitude >= (long double)INT64_MAX / 2)
            return overflow_error();
        values->items[i] = llroundl(value);
    }
    return NULL;
}

struct error *view_normalize(struct view *view)
{
    struct factors factors;
    if (view_shows_means(view))
        TRY(scale_values(view, &view->divisor, &view->divisors, &factors));
    TRY(scale_values(view, &view->measure, &view->values, &factors));
    view->normalizing_factor = (double)(factors.inputs / factors.base);
    vector_foreach (arc, &view->arcs)
        arc->value = round_saturated((long double)arc->value * factors.base);
    return NULL;
}
