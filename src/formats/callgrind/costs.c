#include "formats/callgrind/costs.h"

#include "base/memory.h"

enum {
    FILE_BYTES_PER_SLOT = 16,
    MOST_SLOTS = 1 << 24,
    MENTION_STRIDE = 40503, /* odd and large, to scatter functions over the slots */
};

struct costs costs_for_file(size_t file_size)
{
    size_t slots = 1;
    while (slots < MIN(file_size / FILE_BYTES_PER_SLOT, MOST_SLOTS))
        slots *= 2;
    return (struct costs){.recent_sites = NEW_ARRAY(uint32_t, slots), .recent_mask = slots - 1};
}

/* Each context of a function repeats its sites in ascending order. Unlike a hash table, this cache
 * keeps neighbours together, and so stays in the processor's cache. */
uint32_t costs_find_site(struct costs *costs, const struct site *site)
{
    uint64_t position = site->address ? site->address : site->line;
    uint64_t slot = position + (uint64_t)site->mention * MENTION_STRIDE;
    uint32_t *id = &costs->recent_sites[slot & costs->recent_mask];
    if (*id >= costs->sites.count || memcmp(&costs->sites.items[*id], site, sizeof *site) != 0) {
        *id = (uint32_t)costs->sites.count;
        vector_push(&costs->sites, *site);
    }
    return *id;
}

static struct location locate_site(const struct costs *costs, struct recording *recording,
                                   size_t index, const struct location *previous)
{
    const struct site *site = &costs->sites.items[index];
    if (previous && site->mention == site[-1].mention && site->file == site[-1].file &&
        site->line == site[-1].line)
        return (struct location){site->address, previous->module, previous->given_frames};
    const struct mention_meaning *meaning = &costs->mentions.meanings.items[site->mention];
    struct given_frame frame = {
        .function = meaning->function,
        .file = site->file,
        .line = site->line <= UINT32_MAX ? (uint32_t)site->line : 0,
    };
    uint32_t frames = recording_intern_given_frames(recording, (struct given_frames){&frame, 1});
    return (struct location){site->address, meaning->module, frames};
}

static bool has_cost(const struct costs *costs, size_t site)
{
    vector_foreach (values, &costs->own) {
        if (value_at(values, site))
            return true;
    }
    return false;
}

static struct error *store_own_costs(const struct costs *costs, struct reading *reading,
                                     size_t site, uint32_t location)
{
    struct input *input = reading->input;
    struct sample sample = {0};
    TRY(reading_intern_stack(reading, (struct id_list){&location, 1}, &sample.stack));
    uint32_t index = input_intern_sample(input, sample);
    for (size_t column = 0; column < costs->own.count; column++)
        TRY(column_add(&input->columns.items[column], index,
                       value_at(&costs->own.items[column], site), 0));
    return NULL;
}

static struct error *store_arc(const struct costs *costs, struct input *input, size_t id,
                               const uint32_t *locations)
{
    struct arc arc = costs->arcs.items[id];
    arc.caller = locations[arc.caller];
    arc.callee = locations[arc.callee];
    uint32_t index;
    TRY(input_add_arc(input, arc, value_at(&costs->calls, id), &index));
    for (size_t column = 0; column < costs->inclusive.count; column++)
        TRY(column_add_to_arc(&input->columns.items[column], index,
                              value_at(&costs->inclusive.items[column], id)));
    return NULL;
}

struct error *costs_store(struct costs *costs, struct reading *reading, enum offset_kind offsets)
{
    mentions_resolve(&costs->mentions, reading, offsets);
    AUTO_FREE uint32_t *locations = NEW_ARRAY(uint32_t, costs->sites.count);
    struct recording *recording = reading->recording;
    size_t count = costs->sites.count;
    id_table_reserve(&recording->locations.index, recording->locations.count + count);
    id_table_reserve(&recording->stacks.index, recording->stacks.blobs.count + count);
    struct location location = {0};
    for (size_t site = 0; site < count; site++) {
        location = locate_site(costs, recording, site, site ? &location : NULL);
        locations[site] = recording_intern_location(recording, location);
        if (has_cost(costs, site))
            TRY(store_own_costs(costs, reading, site, locations[site]));
    }
    for (size_t arc = 0; arc < costs->arcs.count; arc++)
        TRY(store_arc(costs, reading->input, arc, locations));
    return NULL;
}

void costs_deinit(struct costs *costs)
{
    mentions_deinit(&costs->mentions);
    vector_deinit(&costs->sites);
    free(costs->recent_sites);
    vector_deinit(&costs->arcs);
    vector_deinit(&costs->calls);
    vector_foreach (values, &costs->own)
        vector_deinit(values);
    vector_foreach (values, &costs->inclusive)
        vector_deinit(values);
    vector_deinit(&costs->own);
    vector_deinit(&costs->inclusive);
}
