/* A call tree made short enough for people to read. */
#pragma once

#include "analysis/graph/call_tree.h"

/* A call into a library, and a call inside one, must cost this many times as much as own code to
 * matter as much. */
enum { LIBRARY_CALL_DISCOUNT = 4, LIBRARY_INSIDE_DISCOUNT = 20 };

struct abridgement {
    bool folds_runs; /* frames in a row that only pass their cost on become one node */
    bool discounts_libraries;
    bool cuts_libraries; /* the discount applies to the tree's cutoff too, not only to the count */
    size_t most_nodes;   /* SIZE_MAX for all */
    bool counts_roots_twice; /* for the blank line before each */
};

/* The view needs VIEW_OWNERS. Returns whether a discount left out some node that had made the
 * whole tree's cutoff. */
bool call_tree_abridge(struct call_tree *abridged, const struct call_tree *whole,
                       const struct view *view, const struct abridgement *abridgement);
