/* The filtered samples as a profile of their own, for `proto` and `raw`. */
#pragma once

#include "analysis/snapshot/snapshot.h"
#include "report/report.h"

struct snapshot_report {
    struct report report;
    struct snapshot snapshot;
    size_t sample_count; /* to show; an estimate of stacks may divide the samples into more */
};

/* `most_samples` is SIZE_MAX for all. */
MUST_CHECK struct error *snapshot_report_create(struct report **report, struct query query,
                                                size_t most_samples);
