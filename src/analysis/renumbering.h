/* Some functions differ from their namesakes only by a number: a lambda's ordinal or line, the line
 * of an anonymous function, a Rust hash. Another build gives them other numbers, so a comparison
 * would show one function as vanished and another as new. */
#pragma once

#include "analysis/view/tally.h"

/* The row of a comparison that each node counts towards. A row has the index of its first node. */
struct joined_nodes {
    uint32_t *row_of_node;
    const char **name_of_row;
    bool has_joined_any;
};

/* `before` and `after` are the costs of the base and of the inputs, by node. Nodes that only one
 * side has are joined if they are alike but for their numbers, and each side has at least one. Any
 * other node has a row to itself. New names are allocated in `names`. */
void joined_nodes_init(struct joined_nodes *joined, const struct view *view,
                       const struct cost *before, const struct cost *after, struct arena *names);
void joined_nodes_deinit(struct joined_nodes *joined);
