/* The cost of the samples that have each value of each label, for `tags`. */
#pragma once

#include "report/report.h"

struct label_sum {
    struct label label;
    int64_t value;
};

/* The values of one label key. */
struct tag_row {
    const char *key;
    const struct label_sum *values; /* heaviest first */
    size_t value_count;
    size_t omitted_count;
};

typedef VECTOR(struct label_sum) label_sum_vector;

struct tags_report {
    struct report report;
    VECTOR(struct tag_row) rows; /* in the order of their keys */
    label_sum_vector sums;       /* what the rows point into */
};

/* Keeps at most `most_values` values of each key. */
MUST_CHECK struct error *tags_report_create(struct report **report, struct query query,
                                            size_t most_values);
