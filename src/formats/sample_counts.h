/* The numbers of samples behind the values of a format that has only sums. Noise is judged by them,
 * so they stay unknown where the values do not show them. */
#pragma once

#include "profile/column.h"

/* Gives counts to a column that has none, if each of its values is a multiple of `period`. */
MUST_CHECK struct error *count_samples_by_period(struct column *column, int64_t period);

/* The same for values without a unit, which may be samples, nanoseconds or cycles. */
MUST_CHECK struct error *infer_sample_counts(struct column *column);
