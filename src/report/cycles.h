/* The cycles of the call graph, and whether each is real, for `cycles`. */
#pragma once

#include "report/report.h"

struct cycle_row {
    const char *kind;
    const char *explanation;
    bool is_recursion;
    int64_t value;                /* the sum of the samples whose stack has any member */
    struct function_row *members; /* the greatest cum first */
    size_t member_count;
};

struct cycles_report {
    struct report report;
    struct cycle_row *rows; /* heaviest first */
    size_t row_count;
};

MUST_CHECK struct error *cycles_report_create(struct report **report, struct query query,
                                              size_t most_cycles);
