/* The distinct stacks with their values, for `traces` and `folded`. */
#pragma once

#include "analysis/coverage/provenance.h"
#include "analysis/stack_sums.h"
#include "report/report.h"

struct stacks_report {
    struct report report;
    struct stack_sums stacks;     /* stacks.sums are the rows */
    struct labels *shown_labels;  /* by label set: the labels that tagshow and taghide leave */
    struct provenance provenance; /* only for `folded` */
};

/* The heaviest stacks first. Stacks with different labels are kept apart. */
MUST_CHECK struct error *traces_report_create(struct report **report, struct query query,
                                              size_t most_stacks);

/* All stacks, whatever their labels, in about the order in which the samples first show them. */
MUST_CHECK struct error *folded_report_create(struct report **report, struct query query);

/* A row's stack, leaf first, as indexes into the report's nodes. */
static inline struct id_list stacks_report_nodes(const struct stacks_report *stacks,
                                                 const struct stack_sum *row)
{
    return blob_pool_ids(&stacks->stacks.stacks, row->stack);
}
