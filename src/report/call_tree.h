/* The stacks merged into a tree, for `calltree`, `flame` and `browse`. */
#pragma once

#include "analysis/comparison.h"
#include "analysis/graph/abridged_tree.h"
#include "report/report.h"

struct call_tree_report {
    struct report report;
    const char *title;
    struct call_tree tree;  /* its nodes are the rows, and each has a key of its own */
    struct call_tree whole; /* what the rows were abridged from; empty if they were not */
};

/* `abridgement` is NULL where each frame is to have a row, as in JSON. */
MUST_CHECK struct error *call_tree_report_create(struct report **report, struct query query,
                                                 struct tree_settings settings,
                                                 const struct abridgement *abridgement);

/* The function that a row of the tree stands for; for a folded run, its first. */
static inline const struct report_node *call_tree_function(const struct call_tree_report *tree,
                                                           const struct tree_node *row)
{
    return tree->report.nodes[row->node];
}

/* One of the row's `frame_count` functions. */
static inline const struct report_node *call_tree_frame(const struct call_tree_report *tree,
                                                        const struct tree_node *row, size_t index)
{
    return call_tree_function(tree,
                              index ? &tree->whole.nodes.items[row->first_frame + index] : row);
}

/* Against a base: the row's cum before and after. */
struct change call_tree_change(const struct tree_node *row);
