/* The samples of each thread in order, for `speedscope`. */
#pragma once

#include "analysis/coverage/provenance.h"
#include "analysis/time/sequences.h"
#include "report/report.h"

struct sequences_report {
    struct report report;
    const char *title;
    struct provenance provenance; /* it states a period only if the entries are sums */
    sequence_vector sequences;
    struct blob_pool stacks; /* indexes into `functions`, root first */
    uint32_t *stack_of_sample;
    VECTOR(const struct report_node *) functions;
};

MUST_CHECK struct error *sequences_report_create(struct report **report, struct query query);
