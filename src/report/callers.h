/* Functions with their callers and callees, for `peek` and `tree`. */
#pragma once

#include "analysis/graph/ranking.h"
#include "report/report.h"

/* An edge, seen from one of its ends. */
struct call_row {
    const struct report_node *node; /* the other end */
    int64_t value;
    int64_t calls;
    bool is_inlined;
    bool is_indirect; /* it passes through functions that are not shown */
};

/* Heaviest first, and without the function's calls to itself. */
struct call_list {
    struct call_row *items;
    size_t count;
    int64_t total; /* what the percentages of these calls are of */
};

struct callers_row {
    struct function_row function;
    bool calls_itself;
    struct call_list callers;
    struct call_list callees;
};

struct callers_report {
    struct report report;
    struct callers_row *rows;
    size_t row_count;
    bool counts_calls;
};

/* A row for each function that matches the pattern. */
MUST_CHECK struct error *peek_report_create(struct report **report, struct query query,
                                            const char *pattern, enum sort_order order);

/* A row for each function that trimming keeps. */
MUST_CHECK struct error *tree_report_create(struct report **report, struct query query,
                                            struct trim_settings trim);
