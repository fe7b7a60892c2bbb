/* Stacks that a file gives as a tree, each node a frame below its parent. */
#pragma once

#include "formats/format.h"

struct frame_node {
    uint32_t parent;   /* NO_ID at a root */
    uint32_t location; /* NO_ID if the node is no frame */
    uint32_t stack;    /* 0 until it is asked for */
};

/* A zeroed one is empty and ready. */
struct frame_tree {
    VECTOR(struct frame_node) nodes;
    id_vector path;
    size_t expanded; /* the frames of all stacks so far; a small tree can stand for very many */
};

/* The stack from `node` up to its root. Fails on a cycle, and past LIMIT_EXPANDED_FRAMES. */
MUST_CHECK struct error *frame_tree_stack(struct frame_tree *tree, struct reading *reading,
                                          uint32_t node, uint32_t *stack);

void frame_tree_deinit(struct frame_tree *tree);
