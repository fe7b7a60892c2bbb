/* The address spaces of processes at many moments. A forked child and a stack copy each need the
 * mappings as they were at one moment, and copying those every time would be quadratic.
 *
 * So a space is a layer of mappings over an older space, and is named by the index of that layer.
 * Layers are merged as they grow, so that n mappings take about log n layers. Space 0 is empty. */
#pragma once

#include "profile/address_space.h"

struct space_layer {
    struct address_space own;
    uint32_t below;
    bool is_frozen;
};

struct space_history {
    VECTOR(struct space_layer) layers;
};

void space_history_init(struct space_history *history);
void space_history_deinit(struct space_history *history);

/* From now on the space does not change: space_history_map puts a new layer over it instead. */
static inline void space_history_freeze(struct space_history *history, uint32_t space)
{
    history->layers.items[space].is_frozen = true;
}

/* Adds a mapping in place of whatever it overlaps, and gives the space that results. */
uint32_t space_history_map(struct space_history *history, uint32_t space, struct mapping mapping);

/* The same mappings in one layer, which the caller deinitialises. */
struct address_space space_history_flatten(const struct space_history *history, uint32_t space);

/* Whether the mapping might give another meaning to an address that is mapped already. */
bool space_history_conflicts(const struct space_history *history, uint32_t space,
                             struct mapping mapping);

/* The topmost layer that maps the address, or else the lowest. It lasts until the next change. */
const struct address_space *space_history_layer(const struct space_history *history, uint32_t space,
                                                uint64_t address);

/* The mapping that holds the address, or NULL. Other parts of its range may have been mapped over
 * since. */
static inline const struct mapping *space_history_find(const struct space_history *history,
                                                       uint32_t space, uint64_t address)
{
    return address_space_find(space_history_layer(history, space, address), address);
}
