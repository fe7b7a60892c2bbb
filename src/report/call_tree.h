/* The stacks merged into a tree, for `calltree` and `flame`. */
#pragma once

#include "analysis/graph/call_tree.h"
#include "report/report.h"

struct call_tree_report {
    struct report report;
    const char *title;
    struct call_tree tree; /* its nodes are the rows, and each has a key of its own */
};

MUST_CHECK struct error *call_tree_report_create(struct report **report, struct query query,
                                                 struct tree_settings settings);

/* The function that a row of the tree stands for. */
static inline const struct report_node *call_tree_function(const struct call_tree_report *tree,
                                                           const struct tree_node *row)
{
    return tree->report.nodes[row->node];
}
