#include "analysis/comparison.h"

#include <math.h>

#include "analysis/renumbering.h"
#include "base/memory.h"

/* A change is significant if it exceeds this many standard deviations. */
#define SIGNIFICANT_DEVIATIONS 3.0

/* The base, or the inputs that are compared with it. */
struct side {
    struct cost *values; /* by row */
    struct cost *counts;
    double value_of_raw_sample; /* on average; 0 if unknown */
    bool is_exact;
};

/* What one side's samples weigh. Those of the other side have 0, and the base's are positive. */
struct weights {
    value_vector values;
    value_vector counts;
};

static void weights_deinit(struct weights *weights)
{
    vector_deinit(&weights->values);
    vector_deinit(&weights->counts);
}

static void side_init(struct side *side, struct weights *weights, const struct view *view,
                      bool is_base)
{
    *side = (struct side){.is_exact = true};
    double value_sum = 0;
    double count_sum = 0;
    for (size_t i = 0; i < view->samples.count; i++) {
        const struct view_sample *sample = &view->samples.items[i];
        bool is_ours = sample->is_base == is_base;
        vector_push(&weights->values, is_ours ? view->values.items[i] * (is_base ? -1 : 1) : 0);
        vector_push(&weights->counts, is_ours ? view->counts.items[i] : 0);
        value_sum += fabs((double)vector_last(&weights->values));
        count_sum += (double)vector_last(&weights->counts);
        side->is_exact &= !is_ours || view->measure.inputs.items[sample->input].column->is_exact;
    }
    side->value_of_raw_sample =
        count_sum > 0 ? value_sum / count_sum : (double)view->measure.period;
}

static void side_deinit(struct side *side)
{
    free(side->values);
    free(side->counts);
}

/* The side's values are by node so far, which is by row too unless some nodes were joined. */
static struct error *sum_rows(struct side *side, const struct weights *weights,
                              const struct view *view, const struct joined_nodes *joined)
{
    if (!joined->has_joined_any)
        return tally(view, &weights->counts, &side->counts);
    AUTO_FREE uint32_t *row_of_frame = NEW_ARRAY(uint32_t, view->frame_map.count);
    for (size_t i = 0; i < view->frame_map.count; i++)
        row_of_frame[i] = joined->row_of_node[view->frame_map.items[i].node];
    struct buckets rows = {row_of_frame, view->nodes.count};
    free(side->values);
    TRY(tally_buckets(view, &weights->values, rows, &side->values));
    return tally_buckets(view, &weights->counts, rows, &side->counts);
}

/* A count of samples has a Poisson distribution, so its variance is the count itself. Gives NAN if
 * nothing says how many samples are behind the value. */
static double variance(const struct side *side, int64_t value, int64_t count)
{
    double size = fabs((double)value);
    if (side->is_exact || value == 0)
        return 0;
    if (count)
        return size * size / (double)count;
    return side->value_of_raw_sample > 0 ? size * side->value_of_raw_sample : (double)NAN;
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

static struct comparison_row compare_sides(const struct view *view, const struct side *base,
                                           const struct side *current, uint32_t row)
{
    struct cost before = base->values[row];
    struct cost after = current->values[row];
    double flat_variances = variance(base, before.flat, base->counts[row].flat) +
                            variance(current, after.flat, current->counts[row].flat);
    double cum_variances = variance(base, before.cum, base->counts[row].cum) +
                           variance(current, after.cum, current->counts[row].cum);
    /* Nothing says how far off an estimated cum is. */
    if (view_cum_source(view) != CUM_OF_STACKS &&
        (before.cum != before.flat || after.cum != after.flat))
        cum_variances = (double)NAN;
    return (struct comparison_row){
        .node = row,
        .flat = judge(before.flat, after.flat, flat_variances),
        .cum = judge(before.cum, after.cum, cum_variances),
    };
}

static int compare_rows(const void *first, const void *second, void *context)
{
    enum sort_order order = *(const enum sort_order *)context;
    const struct comparison_row *a = first;
    const struct comparison_row *b = second;
    struct change of_a = order == SORT_FLAT ? a->flat : a->cum;
    struct change of_b = order == SORT_FLAT ? b->flat : b->cum;
    int result = COMPARE(llabs(change_amount(of_b)), llabs(change_amount(of_a)));
    if (!result)
        result = COMPARE(of_b.after, of_a.after);
    return result ? result : strcmp(a->name, b->name);
}

struct error *comparison_init(struct comparison *comparison, const struct view *view,
                              enum sort_order order)
{
    CLEANUP(side_deinit) struct side base;
    CLEANUP(side_deinit) struct side current;
    CLEANUP(weights_deinit) struct weights base_weights = {0};
    CLEANUP(weights_deinit) struct weights current_weights = {0};
    side_init(&base, &base_weights, view, true);
    side_init(&current, &current_weights, view, false);
    TRY(tally(view, &base_weights.values, &base.values));
    TRY(tally(view, &current_weights.values, &current.values));

    CLEANUP(joined_nodes_deinit) struct joined_nodes joined;
    joined_nodes_init(&joined, view, base.values, current.values, &comparison->names);
    TRY(sum_rows(&base, &base_weights, view, &joined));
    TRY(sum_rows(&current, &current_weights, view, &joined));

    for (uint32_t i = 0; i < view->nodes.count; i++) {
        struct comparison_row row = compare_sides(view, &base, &current, i);
        row.name = joined.name_of_row[i];
        if (row.flat.before || row.flat.after || row.cum.before || row.cum.after)
            vector_push(&comparison->rows, row);
    }
    vector_sort_with(&comparison->rows, compare_rows, &order);
    return NULL;
}

void comparison_deinit(struct comparison *comparison)
{
    vector_deinit(&comparison->rows);
    arena_deinit(&comparison->names);
}
