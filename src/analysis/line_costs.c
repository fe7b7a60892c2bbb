#include "analysis/line_costs.h"

#include "base/memory.h"

struct line_key {
    uint32_t node;
    uint32_t file;
    uint32_t line;
};

static int compare_lines(const void *first, const void *second)
{
    const struct line_cost *a = first;
    const struct line_cost *b = second;
    if (a->node != b->node)
        return COMPARE(a->node, b->node);
    return a->file != b->file ? COMPARE(a->file, b->file) : COMPARE(a->line, b->line);
}

/* Looks up the lines that the listed nodes still lack. Only the innermost frame of a location can
 * lack its line: the outer ones got theirs with the inline chain. */
static struct error *resolve_lines(const struct view *view, const bool *is_listed)
{
    struct frames *frames = view->frames;
    AUTO_FREE bool *wanted = NEW_ARRAY(bool, frames_location_count(frames));
    for (uint32_t i = 0; i < frames->all.count; i++) {
        uint32_t location = frames->all.items[i].location;
        if (i == frames->first.items[location])
            wanted[location] = is_listed[view->frame_map.items[i].node];
    }
    return frames_resolve_lines(frames, wanted);
}

struct error *find_line_costs(const struct graph *graph, const id_vector *nodes,
                              line_cost_vector *lines)
{
    const struct view *view = graph->view;
    AUTO_FREE bool *is_listed = graph_mark_nodes(graph, nodes);
    TRY(resolve_lines(view, is_listed));

    /* Key 0 takes the frames of all other functions. */
    AUTO_KEY_POOL KEY_POOL(struct line_key) keys = {0};
    AUTO_VECTOR id_vector locations = {0};
    AUTO_FREE uint32_t *key_of_frame = NEW_ARRAY(uint32_t, view->frame_map.count);
    key_pool_intern(&keys, &(struct line_key){.node = NO_ID});
    for (uint32_t i = 0; i < view->frames->all.count; i++) {
        const struct frame *frame = &view->frames->all.items[i];
        struct source_place place = view_place_of_frame(view, i);
        struct line_key key = {view->frame_map.items[i].node, place.line ? place.file : 0,
                               place.line};
        key_of_frame[i] = is_listed[key.node] ? key_pool_intern(&keys, &key) : 0;
        vector_extend(&locations, keys.count);
        locations.items[key_of_frame[i]] = frame->location;
    }

    AUTO_FREE struct cost *costs = NULL;
    TRY(graph_bucket_costs(graph, (struct buckets){key_of_frame, keys.count}, &costs));
    for (size_t i = 1; i < locations.count; i++) {
        const struct line_key *key = &keys.items[i];
        if (costs[i].flat || costs[i].cum)
            vector_push(lines, (struct line_cost){.node = key->node,
                                                  .file = key->file,
                                                  .line = key->line,
                                                  .location = locations.items[i],
                                                  .flat = costs[i].flat,
                                                  .cum = costs[i].cum});
    }
    vector_sort(lines, compare_lines);
    return NULL;
}
