#include "profile/space_history.h"

/* Inserting into a layer shifts its sorted mappings, so a large layer gets a new one over it. */
enum { MOST_MAPPINGS_OF_OPEN_LAYER = 256 };

void space_history_init(struct space_history *history)
{
    *history = (struct space_history){0};
    vector_push(&history->layers, (struct space_layer){.is_frozen = true});
}

void space_history_deinit(struct space_history *history)
{
    vector_foreach (layer, &history->layers)
        address_space_deinit(&layer->own);
    vector_deinit(&history->layers);
}

/* Gives a new space with `upper` mapped over `lower`. Both are sorted, so each insertion is near
 * the end of the result, and is cheap. */
static struct address_space overlay(const struct address_space *lower,
                                    const struct address_space *upper)
{
    struct address_space both = {0};
    size_t next = 0;
    vector_foreach (mapping, &upper->mappings) {
        for (; next < lower->mappings.count && lower->mappings.items[next].start < mapping->end;
             next++)
            vector_push(&both.mappings, lower->mappings.items[next]);
        address_space_map(&both, *mapping);
    }
    for (; next < lower->mappings.count; next++)
        vector_push(&both.mappings, lower->mappings.items[next]);
    return both;
}

/* Merges the layers below into this one, until the next is more than twice as large. */
static void consolidate(struct space_history *history, struct space_layer *layer)
{
    while (layer->below) {
        const struct space_layer *below = &history->layers.items[layer->below];
        if (below->own.mappings.count > 2 * layer->own.mappings.count)
            return;
        struct address_space both = overlay(&below->own, &layer->own);
        address_space_deinit(&layer->own);
        layer->own = both;
        layer->below = below->below;
    }
}

struct address_space space_history_flatten(const struct space_history *history, uint32_t space)
{
    struct address_space all = {0};
    for (; space; space = history->layers.items[space].below) {
        struct address_space both = overlay(&history->layers.items[space].own, &all);
        address_space_deinit(&all);
        all = both;
    }
    return all;
}

uint32_t space_history_map(struct space_history *history, uint32_t space, struct mapping mapping)
{
    struct space_layer *layer = &history->layers.items[space];
    if (layer->is_frozen || layer->own.mappings.count >= MOST_MAPPINGS_OF_OPEN_LAYER) {
        consolidate(history, layer);
        vector_push(&history->layers, (struct space_layer){.below = space});
        space = (uint32_t)history->layers.count - 1;
    }
    address_space_map(&history->layers.items[space].own, mapping);
    return space;
}

bool space_history_conflicts(const struct space_history *history, uint32_t space,
                             struct mapping mapping)
{
    for (; space; space = history->layers.items[space].below) {
        if (address_space_conflicts(&history->layers.items[space].own, mapping))
            return true;
    }
    return false;
}

const struct address_space *space_history_layer(const struct space_history *history, uint32_t space,
                                                uint64_t address)
{
    const struct space_layer *layer = &history->layers.items[space];
    while (layer->below && !address_space_find(&layer->own, address))
        layer = &history->layers.items[layer->below];
    return &layer->own;
}
