/* The costliest functions in several sample types, for `top sample_index=a,b`. */
#pragma once

#include "report/top.h"

struct top_types_row {
    const struct report_node *node;
    struct cost *costs; /* by type */
    int64_t calls;      /* 0 if they were not counted */
};

struct top_types_report {
    struct top_report first;
    VECTOR(struct report *) tops; /* a top_report for each type, of which `first` is the first */
    VECTOR(struct top_types_row) rows;
    enum sort_order order;
};

/* The rows are in the order of the first type. Those that lack it follow, in that of the next. */
MUST_CHECK struct error *top_types_report_create(struct report **report, struct query query,
                                                 const string_vector *types,
                                                 struct trim_settings trim);
