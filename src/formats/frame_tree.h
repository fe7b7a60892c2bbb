/* Stacks that a file gives as a tree, each node a frame below its parent. */
#pragma once

#include "formats/format.h"

struct frame_node {
    uint32_t parent;   /* NO_ID at a root */
    uint32_t location; /* NO_ID if the node is no frame */
    uint32_t stack;    /* a cache for frame_tree_stack; 0 until that is called for this node */
};

struct frame_edge {
    uint32_t parent;
    uint32_t location;
};

/* A zeroed one is empty and ready. */
struct frame_tree {
    VECTOR(struct frame_node) nodes;
    KEY_POOL(struct frame_edge) edges; /* by node, for frame_tree_descend */
    id_vector path;
    /* The total depth of the stacks built so far. It is limited, as it can be quadratic in the size
     * of the tree. */
    size_t expanded;
};

/* Fails past LIMIT_EXPANDED_FRAMES. */
MUST_CHECK struct error *check_expanded_frames(size_t count);

/* Finds or adds the child of `parent`, which is NO_ID above a root. A tree gets either all its
 * nodes from this, or none. */
uint32_t frame_tree_descend(struct frame_tree *tree, uint32_t parent, uint32_t location);

/* The stack from `node` up to its root; the empty one for NO_ID. Fails on a cycle, and past
 * LIMIT_EXPANDED_FRAMES. */
MUST_CHECK struct error *frame_tree_stack(struct frame_tree *tree, struct reading *reading,
                                          uint32_t node, uint32_t *stack);

/* The same with another location in place of the node's own. */
MUST_CHECK struct error *frame_tree_stack_with_leaf(struct frame_tree *tree,
                                                    struct reading *reading, uint32_t node,
                                                    uint32_t leaf, uint32_t *stack);

void frame_tree_deinit(struct frame_tree *tree);
