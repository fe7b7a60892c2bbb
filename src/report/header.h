/* A report's header lines: its total, its filters, and which of its figures are estimates. */
#pragma once

#include "report/report.h"

/* Adds header notes on the total, the active filters, and whatever is estimated or repaired. */
void report_add_header(struct report *report, enum cum_source cum_source);

/* The texts below last as long as the report. */

/* A picture's title: "chess, from cpu.prof". */
const char *describe_subject(struct report *report);

/* "509 samples x 4ms = 2.04s" */
const char *describe_total(struct report *report, const struct measure *measure,
                           const struct amounts *amounts);

/* "Filters: focus=parse (leaving 488ms, 19.87%)" */
const char *describe_filters(struct report *report);

/* The same, if what they leave is not the sum of the view. */
const char *describe_filters_leaving(struct report *report, int64_t left);
