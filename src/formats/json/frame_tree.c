#include "formats/json/frame_tree.h"

#include "base/interrupt.h"
#include "base/limits.h"

struct error *frame_tree_stack(struct frame_tree *tree, struct reading *reading, uint32_t node,
                               uint32_t *stack)
{
    struct frame_node *nodes = tree->nodes.items;
    *stack = nodes[node].stack;
    if (*stack)
        return NULL;
    size_t depth = 0;
    tree->path.count = 0;
    for (uint32_t above = node; above != NO_ID; above = nodes[above].parent) {
        if (++depth > tree->nodes.count)
            return error_create(ERROR_INPUT, "a node is its own ancestor");
        if (nodes[above].location != NO_ID)
            vector_push(&tree->path, nodes[above].location);
    }
    tree->expanded += depth;
    if (tree->expanded > LIMIT_EXPANDED_FRAMES)
        return error_create(ERROR_INPUT, "the stacks hold more frames than the limit of %u",
                            LIMIT_EXPANDED_FRAMES);
    TRY(builder_intern_stack(reading->builder, id_list_of(&tree->path), stack));
    nodes[node].stack = *stack;
    return interrupt_check();
}

void frame_tree_deinit(struct frame_tree *tree)
{
    vector_deinit(&tree->nodes);
    vector_deinit(&tree->path);
}
