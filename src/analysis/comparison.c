#include "analysis/comparison.h"

#include <math.h>

#include "base/memory.h"

#define SIGNIFICANT_DEVIATIONS 3.0

struct side {
    struct cost *values;
    struct cost *counts;
    double sample_weight; /* on average; 0 if unknown */
    bool is_exact;
};

static void side_deinit(struct side *side)
{
    free(side->values);
    free(side->counts);
}

static struct error *side_init(struct side *side, const struct view *view, bool is_base)
{
    AUTO_VECTOR value_vector values = {0};
    AUTO_VECTOR value_vector counts = {0};
    double value_sum = 0;
    double count_sum = 0;
    side->is_exact = true;
    for (size_t i = 0; i < view->samples.count; i++) {
        const struct view_sample *sample = &view->samples.items[i];
        bool is_ours = sample->is_base == is_base;
        vector_push(&values, is_ours ? view->values.items[i] * (is_base ? -1 : 1) : 0);
        vector_push(&counts, is_ours ? view->counts.items[i] : 0);
        value_sum += fabs((double)vector_last(&values));
        count_sum += (double)vector_last(&counts);
        side->is_exact &= !is_ours || view->measure.sources.items[sample->source].column->is_exact;
    }
    side->sample_weight = count_sum > 0 ? value_sum / count_sum : (double)view->measure.period;
    TRY(tally(view, &values, &side->values));
    return tally(view, &counts, &side->counts);
}

/* The count of samples is Poisson, and so its own variance. NAN if nothing says what it was. */
static double variance(const struct side *side, int64_t value, int64_t count)
{
    double size = fabs((double)value);
    if (side->is_exact || value == 0)
        return 0;
    if (count)
        return size * size / (double)count;
    return side->sample_weight > 0 ? size * side->sample_weight : (double)NAN;
}

static struct change judge(int64_t before, int64_t after, double variances)
{
    struct change change = {before, after, CHANGE_IS_NOISE};
    if (before != after && isnan(variances))
        change.significance = CHANGE_CANNOT_BE_JUDGED;
    else if (fabs((double)change_amount(change)) > SIGNIFICANT_DEVIATIONS * sqrt(variances))
        change.significance = CHANGE_IS_SIGNIFICANT;
    return change;
}

struct ordering {
    const struct view *view;
    enum sort_order order;
};

static int compare_rows(const void *first, const void *second, void *context)
{
    const struct ordering *ordering = context;
    const struct comparison_row *a = first;
    const struct comparison_row *b = second;
    struct change of_a = ordering->order == SORT_FLAT ? a->flat : a->cum;
    struct change of_b = ordering->order == SORT_FLAT ? b->flat : b->cum;
    int result = COMPARE(llabs(change_amount(of_b)), llabs(change_amount(of_a)));
    if (!result)
        result = COMPARE(of_b.after, of_a.after);
    const struct node *nodes = ordering->view->nodes.items;
    return result ? result : strcmp(nodes[a->node].name, nodes[b->node].name);
}

struct error *compare_with_base(const struct view *view, enum sort_order order, comparison *rows)
{
    CLEANUP(side_deinit) struct side base = {0};
    CLEANUP(side_deinit) struct side current = {0};
    TRY(side_init(&base, view, true));
    TRY(side_init(&current, view, false));
    for (uint32_t node = 0; node < view->nodes.count; node++) {
        struct cost before = base.values[node];
        struct cost after = current.values[node];
        if (!before.cum && !after.cum && !before.flat && !after.flat)
            continue;
        double flat_variances = variance(&base, before.flat, base.counts[node].flat) +
                                variance(&current, after.flat, current.counts[node].flat);
        double cum_variances = variance(&base, before.cum, base.counts[node].cum) +
                               variance(&current, after.cum, current.counts[node].cum);
        /* The error of a cum that is estimated from arcs is not known. */
        if (view->has_arcs && (before.cum != before.flat || after.cum != after.flat))
            cum_variances = (double)NAN;
        vector_push(rows,
                    (struct comparison_row){node, judge(before.flat, after.flat, flat_variances),
                                            judge(before.cum, after.cum, cum_variances)});
    }
    struct ordering ordering = {view, order};
    vector_sort_with(rows, compare_rows, &ordering);
    return NULL;
}
