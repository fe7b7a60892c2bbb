/* Stacks that a file gives as a tree, each node a frame below its parent. */
#pragma once

#include "formats/format.h"

struct frame_node {
    uint32_t parent;   /* NO_ID at a root */
    uint32_t location; /* NO_ID if the node is no frame */
    uint32_t stack;    /* a cache for frame_tree_stack; 0 until that is called for this node */
};

/* A zeroed one is empty and ready. */
struct frame_tree {
    VECTOR(struct frame_node) nodes;
    id_vector path;
    /* The total depth of the stacks built so far. It is limited, as it can be quadratic in the size
     * of the tree. */
    size_t expanded;
};

/* The stack from `node` up to its root. Fails on a cycle, and past LIMIT_EXPANDED_FRAMES. */
MUST_CHECK struct error *frame_tree_stack(struct frame_tree *tree, struct reading *reading,
                                          uint32_t node, uint32_t *stack);

void frame_tree_deinit(struct frame_tree *tree);
