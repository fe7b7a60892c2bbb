#include "formats/sample_counts.h"

#include "base/divisors.h"
#include "profile/units.h"

enum {
    SHORTEST_TIMER_PERIOD = 50000, /* nanoseconds */
    LONGEST_TIMER_PERIOD = 100000000,
    FEWEST_TIMER_SAMPLES = 100, /* with fewer, the values may just be round numbers */
    SMALLEST_WEIGHT = 10000,    /* if no value is below this, they are weights and not counts */
    SMALLEST_PERIOD = 1000,     /* a common factor this large also shows that they are weights */
};

/* 0 if a value is negative or has a fraction. */
static int64_t common_factor(const struct column *column)
{
    if (column->scale != 1 || column->total != column->magnitude)
        return 0;
    int64_t factor = 0;
    vector_foreach (value, &column->values.stored)
        factor = greatest_common_divisor(*value, factor);
    return factor;
}

struct error *apply_sample_period(struct column *column, struct sample_period stated)
{
    int64_t period = stated.value;
    column->is_exact = stated.kind == PERIOD_NONE;
    if (stated.kind == PERIOD_TYPICAL)
        return __builtin_mul_overflow(period, column->scale, &column->period) ? overflow_error()
                                                                              : NULL;
    int64_t factor = common_factor(column);
    if (period <= 0 || factor == 0 || factor % period != 0)
        return NULL;
    column->period = period;
    for (size_t i = 0; i < column->values.stored.count; i++)
        TRY(column_add(column, value_map_sample(&column->values, i), 0,
                       column->values.stored.items[i] / period));
    return NULL;
}

/* perf at 1000 Hz samples every millisecond, the kernel usually ticks every 4 ms, and Go,
 * gperftools and gprof sample every 10 ms. */
static bool is_usual_period(int64_t nanoseconds)
{
    const int64_t millisecond = NANOSECONDS_PER_MILLISECOND;
    return nanoseconds == millisecond || nanoseconds == 4 * millisecond ||
           nanoseconds == 10 * millisecond;
}

int64_t infer_sample_period(const struct column *column)
{
    int64_t factor = common_factor(column);
    int64_t smallest = INT64_MAX;
    vector_foreach (value, &column->values.stored)
        smallest = *value ? MIN(smallest, *value) : smallest;
    if (factor >= SHORTEST_TIMER_PERIOD && factor < LONGEST_TIMER_PERIOD &&
        (is_usual_period(factor) || column->total / factor >= FEWEST_TIMER_SAMPLES))
        return factor;
    bool are_counts = factor && smallest < SMALLEST_WEIGHT && factor < SMALLEST_PERIOD;
    return are_counts ? 1 : 0;
}

struct error *apply_inferred_period(struct column *column)
{
    struct sample_period period = {PERIOD_FIXED, infer_sample_period(column)};
    column->are_counts_inferred = period.value != 0;
    return apply_sample_period(column, period);
}
