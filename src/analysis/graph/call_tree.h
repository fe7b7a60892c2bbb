/* The stacks of a view, merged into a tree. */
#pragma once

#include "analysis/graph/graph.h"

struct tree_settings {
    bool from_leaves;
    /* Shortens a run such as a b a b a b to a b, and sets `is_recursive` on a. */
    bool folds_recursion;
    double least_fraction;   /* a node that has less than this of all samples is left out */
    size_t most_nodes;       /* SIZE_MAX for all */
    const double *variances; /* by sample, to be summed by node; or NULL */
};

struct tree_node {
    uint64_t key;    /* a hash of the keys of the view's nodes on the path from the root */
    uint32_t node;   /* an index into the view's nodes */
    uint32_t depth;  /* 0 for a root */
    uint32_t parent; /* an index into the tree's nodes; NO_ID for a root */
    uint32_t end;    /* the index after that of its last descendant */
    /* In an abridged tree, it stands for `frame_count` nodes of the whole one, from `first_frame`
     * on. It has the flat of them all, and otherwise the figures of the first. */
    uint32_t first_frame;
    uint32_t frame_count;
    bool is_last;      /* among its siblings */
    bool is_only;      /* it has no sibling */
    bool is_recursive; /* a recursion that starts here was folded */
    struct cost cost;
    /* Its width in a flame graph: the sum of the absolute values of its samples. Those of the base
     * count too, so that what has vanished still has a bar. */
    int64_t width;
    int64_t base_cum; /* what the base takes off `cost.cum` */
    double variance;  /* of `cost.cum` */
};

typedef VECTOR(struct tree_node) tree_node_vector;

struct call_tree {
    /* Depth first, and the heaviest sibling first. */
    tree_node_vector nodes;
    int64_t width;  /* the width of all roots together, before trimming */
    int64_t cutoff; /* `least_fraction` as a value */
    uint32_t height;
    bool is_cut; /* some node was left out */
    bool is_cut_by_count;
};

/* The view needs VIEW_STACKS and VIEW_REFUSES_MEAN. */
MUST_CHECK struct error *call_tree_init(struct call_tree *tree, const struct view *view,
                                        const struct tree_settings *settings);
void call_tree_deinit(struct call_tree *tree);

/* Fills the tree's nodes and its height with the `kept` among `nodes`, which must include their
 * parents. In `nodes`, `parent` is a lower index of that vector. Sorts `kept`. */
void call_tree_arrange(struct call_tree *tree, const tree_node_vector *nodes, id_vector *kept);

/* Makes a graph that has the nodes and edges of the tree, numbered as the tree numbers them. */
void graph_init_from_tree(struct graph *graph, const struct view *view,
                          const struct call_tree *tree);
