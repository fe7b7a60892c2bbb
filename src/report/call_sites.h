/* What each source line and each call from it costs, for `callgrind`. */
#pragma once

#include "analysis/coverage/provenance.h"
#include "report/report.h"

/* A function that is already on the stack counts as another one, so that no cost counts twice. */
struct called_function {
    const struct report_node *node;
    bool is_reentered;
};

struct call_site_row {
    struct called_function function;
    struct called_function callee; /* its node is NULL if the cost is the line's own */
    const char *file;              /* NULL if the line is unknown */
    uint32_t line;
    int64_t value;
    int64_t calls;
    int64_t sample_weight; /* typical of the function's own samples, if functions differ in it */
};

struct call_sites_report {
    struct report report;
    struct call_site_row *rows; /* those of one function are adjacent */
    size_t row_count;
    bool counts_calls;
    struct provenance provenance;
};

MUST_CHECK struct error *call_sites_report_create(struct report **report, struct query query);
