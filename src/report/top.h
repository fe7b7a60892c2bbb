/* The costliest functions, for `top`. */
#pragma once

#include "analysis/graph/ranking.h"
#include "report/report.h"

struct top_report {
    struct report report;
    struct function_row *rows;
    size_t row_count;
    bool counts_calls;
    bool has_costs_per_call; /* a row's cost may be divided by its calls */
    bool hides_own_code;     /* no row is the user's own code, though some of that has a cost */
};

/* For a kind of report that starts with a top_report. */
MUST_CHECK struct error *top_report_fill(struct top_report *top, struct query query,
                                         struct trim_settings trim);

MUST_CHECK struct error *top_report_create(struct report **report, struct query query,
                                           struct trim_settings trim);
