#include "formats/callgrind/costs.h"

#include "base/memory.h"

/* Each context of a function repeats its sites in much the same order, so most look-ups are
 * answered by what followed the latest site before. */
uint32_t costs_intern_site(struct costs *costs, const struct site *site)
{
    uint32_t id = costs->sites.count ? costs->successors.items[costs->latest_site] : NO_ID;
    if (id == NO_ID || memcmp(&costs->sites.items[id], site, sizeof *site) != 0) {
        id = key_pool_intern(&costs->sites, site);
        if (id == costs->successors.count)
            vector_push(&costs->successors, NO_ID);
        costs->successors.items[costs->latest_site] = id;
    }
    costs->latest_site = id;
    return id;
}

static void locate_sites(const struct costs *costs, struct recording *recording,
                         uint32_t *locations)
{
    struct given_frame latest = {.function = NO_ID};
    uint32_t frames = 0;
    vector_foreach (site, &costs->sites) {
        const struct mention_meaning *meaning = &costs->mentions.meanings.items[site->mention];
        struct given_frame frame = {
            .function = meaning->function,
            .file = site->file,
            .line = site->line <= UINT32_MAX ? (uint32_t)site->line : 0,
        };
        if (memcmp(&frame, &latest, sizeof frame) != 0)
            frames = recording_intern_given_frames(recording, (struct given_frames){&frame, 1});
        latest = frame;
        struct location location = {
            .offset = site->address,
            .module = meaning->module,
            .given_frames = frames,
        };
        *locations++ = recording_intern_location(recording, location);
    }
}

static struct error *store_site(const struct costs *costs, struct reading *reading, size_t site,
                                uint32_t location)
{
    uint32_t index = NO_ID;
    for (size_t column = 0; column < costs->own.count; column++) {
        int64_t value = value_at(&costs->own.items[column], site);
        if (value == 0)
            continue;
        if (index == NO_ID) {
            struct sample sample = {0};
            TRY(reading_intern_stack(reading, (struct id_list){&location, 1}, &sample.stack));
            index = input_intern_sample(reading->input, sample);
        }
        TRY(column_add(&reading->input->columns.items[column], index, value, 0));
    }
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
    locate_sites(costs, reading->recording, locations);
    for (size_t site = 0; site < costs->sites.count; site++)
        TRY(store_site(costs, reading, site, locations[site]));
    for (size_t arc = 0; arc < costs->arcs.count; arc++)
        TRY(store_arc(costs, reading->input, arc, locations));
    return NULL;
}

void costs_deinit(struct costs *costs)
{
    mentions_deinit(&costs->mentions);
    key_pool_deinit(&costs->sites);
    vector_deinit(&costs->successors);
    key_pool_deinit(&costs->arcs);
    vector_deinit(&costs->calls);
    vector_foreach (values, &costs->own)
        vector_deinit(values);
    vector_foreach (values, &costs->inclusive)
        vector_deinit(values);
    vector_deinit(&costs->own);
    vector_deinit(&costs->inclusive);
}
