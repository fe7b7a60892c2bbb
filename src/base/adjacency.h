/* Directed graphs as plain numbers: the links of each node, and strongly connected components. */
#pragma once

#include "base/pool.h"

struct link {
    uint32_t from;
    uint32_t to;
};

typedef VECTOR(struct link) link_vector;

/* Items grouped by a small key, such as links by the node that they leave. */
struct grouping {
    uint32_t *first; /* by key: where its items start; a last entry marks the end */
    uint32_t *items; /* indexes of the items, ascending within a key */
};

/* The key of item i is at `keys` + i * `stride` bytes. */
void grouping_init(struct grouping *grouping, size_t key_count, const uint32_t *keys, size_t stride,
                   size_t item_count);
void grouping_deinit(struct grouping *grouping);

/* Groups the items of a vector by one of their members. */
#define grouping_init_by(grouping, key_count, vector, member)                                      \
    grouping_init(grouping, key_count, (vector)->items ? &(vector)->items->member : NULL,          \
                  sizeof *(vector)->items, (vector)->count)

static inline struct id_list grouping_items(const struct grouping *grouping, uint32_t key)
{
    return (struct id_list){grouping->items + grouping->first[key],
                            grouping->first[key + 1] - grouping->first[key]};
}

struct components {
    /* The component of each node. A link never leads to a component with a higher number. */
    uint32_t *of_node;
    struct grouping members; /* nodes by component */
    size_t count;
};

void components_init(struct components *components, size_t node_count, const link_vector *links);
void components_deinit(struct components *components);
