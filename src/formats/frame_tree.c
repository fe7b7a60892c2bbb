#include "formats/frame_tree.h"

#include "base/interrupt.h"
#include "base/limits.h"

struct error *check_expanded_frames(size_t count)
{
    if (count > LIMIT_EXPANDED_FRAMES)
        return error_create(ERROR_INPUT, "the stacks hold more frames than the limit of %u",
                            LIMIT_EXPANDED_FRAMES);
    return NULL;
}

uint32_t frame_tree_descend(struct frame_tree *tree, uint32_t parent, uint32_t location)
{
    struct frame_edge edge = {parent, location};
    uint32_t node = key_pool_intern(&tree->edges, &edge);
    if (node == tree->nodes.count)
        vector_push(&tree->nodes, (struct frame_node){parent, location});
    return node;
}

/* Adds the frames from `node` up to its root to the path. An ancestor whose stack is known ends the
 * climb early. */
static struct error *climb(struct frame_tree *tree, const struct recording *recording,
                           uint32_t node)
{
    const struct frame_node *nodes = tree->nodes.items;
    size_t steps = 0;
    for (; node != NO_ID && !nodes[node].stack; node = nodes[node].parent) {
        if (++steps > tree->nodes.count)
            return error_create(ERROR_INPUT, "a node is its own ancestor");
        if (nodes[node].location != NO_ID)
            vector_push(&tree->path, nodes[node].location);
    }
    if (node != NO_ID)
        id_vector_append(&tree->path, recording_stack(recording, nodes[node].stack));
    tree->expanded += MAX(steps, tree->path.count);
    TRY(check_expanded_frames(tree->expanded));
    return interrupt_check();
}

struct error *frame_tree_stack_with_leaf(struct frame_tree *tree, struct reading *reading,
                                         uint32_t node, uint32_t leaf, uint32_t *stack)
{
    struct frame_node *own = &tree->nodes.items[node];
    *stack = own->stack;
    if (*stack && leaf == own->location)
        return NULL;
    tree->path.count = 0;
    if (leaf != NO_ID)
        vector_push(&tree->path, leaf);
    TRY(climb(tree, reading->recording, own->parent));
    TRY(builder_intern_stack(reading->builder, id_list_of(&tree->path), stack));
    if (leaf == own->location)
        own->stack = *stack;
    return NULL;
}

struct error *frame_tree_stack(struct frame_tree *tree, struct reading *reading, uint32_t node,
                               uint32_t *stack)
{
    *stack = 0;
    if (node == NO_ID)
        return NULL;
    return frame_tree_stack_with_leaf(tree, reading, node, tree->nodes.items[node].location, stack);
}

void frame_tree_deinit(struct frame_tree *tree)
{
    vector_deinit(&tree->nodes);
    key_pool_deinit(&tree->edges);
    vector_deinit(&tree->path);
}
