/* The samples of a view as a tree of paths. */
#pragma once

#include "analysis/graph/graph.h"

struct tree_settings {
    bool from_leaves;
    /* Shortens a run such as a b a b a b to a b. No function and no call is lost or invented. */
    bool folds_recursion;
    double least_fraction; /* of all the samples: lighter branches are cut */
    size_t most_branches;  /* SIZE_MAX for all */
};

struct branch {
    uint32_t node;
    uint32_t depth;  /* 0 for a root */
    uint32_t parent; /* NO_ID for a root */
    bool is_last;    /* among its siblings */
    bool is_only;
    bool is_folded; /* a recursion that starts here was folded */
    struct cost cost;
    int64_t width; /* the size of its samples, the base's aside */
};

struct call_tree {
    VECTOR(struct branch) branches; /* depth first, and the heaviest sibling first */
    int64_t width;                  /* of all the samples */
    int64_t cutoff;
    uint32_t height;
    bool is_cut; /* something was too light to be shown */
};

MUST_CHECK struct error *call_tree_init(struct call_tree *tree, const struct view *view,
                                        const struct tree_settings *settings);
void call_tree_deinit(struct call_tree *tree);

/* A graph with one vertex for each branch, and its edges. */
void graph_init_from_tree(struct graph *graph, const struct view *view,
                          const struct call_tree *tree);
