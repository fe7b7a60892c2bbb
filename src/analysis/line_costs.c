#include "analysis/line_costs.h"

#include "analysis/graph/arc_graph.h"
#include "base/memory.h"

struct line_key {
    uint32_t vertex;
    uint32_t file;
    uint32_t line;
};

struct error *graph_costs_by_key(const struct graph *graph, const struct step *steps,
                                 size_t key_count, struct cost **costs)
{
    const struct view *view = graph->view;
    TRY(tally_by_key(view, steps, key_count, costs));
    if (!view->uses_arcs)
        return NULL;
    AUTO_FREE int64_t *values = graph_values_of_call_sites(graph);
    for (size_t i = 0; i < view->arcs.count; i++) {
        uint32_t step = view_outermost_step(view, view->arcs.items[i].caller);
        struct cost *cost = &(*costs)[steps[step].node];
        int64_t ceiling = graph->vertices.items[view->steps.items[step].node].cost.cum;
        cost->cum = MAX(MIN(cost->cum + values[i], ceiling), cost->cum);
    }
    return NULL;
}

static int compare_lines(const void *first, const void *second)
{
    const struct line_cost *a = first;
    const struct line_cost *b = second;
    if (a->vertex != b->vertex)
        return COMPARE(a->vertex, b->vertex);
    return a->file != b->file ? COMPARE(a->file, b->file) : COMPARE(a->line, b->line);
}

/* Only an innermost frame waits for its line. */
static struct error *resolve_lines(const struct view *view, const bool *is_listed)
{
    struct frames *frames = view->frames;
    AUTO_FREE bool *wanted = NEW_ARRAY(bool, frames_location_count(frames));
    for (size_t i = 0; i < frames_location_count(frames); i++)
        wanted[i] = is_listed[view->steps.items[frames->first.items[i]].node];
    return frames_resolve_lines(frames, wanted);
}

struct error *find_line_costs(const struct graph *graph, const id_vector *vertices,
                              line_cost_vector *lines)
{
    const struct view *view = graph->view;
    AUTO_FREE bool *is_listed = graph_mark_vertices(graph, vertices);
    TRY(resolve_lines(view, is_listed));

    /* Key 0 takes all that is not listed. */
    AUTO_KEY_POOL KEY_POOL(struct line_key) keys = {0};
    AUTO_VECTOR id_vector locations = {0};
    AUTO_FREE struct step *steps = NEW_ARRAY(struct step, view->steps.count);
    key_pool_intern(&keys, &(struct line_key){.vertex = NO_ID});
    for (uint32_t i = 0; i < view->frames->all.count; i++) {
        const struct frame *frame = &view->frames->all.items[i];
        struct line_key key = {view->steps.items[i].node, frame->line ? frame->file : 0,
                               frame->line};
        steps[i].node = is_listed[key.vertex] ? key_pool_intern(&keys, &key) : 0;
        vector_extend(&locations, keys.count);
        locations.items[steps[i].node] = frame->location;
    }

    AUTO_FREE struct cost *costs = NULL;
    TRY(graph_costs_by_key(graph, steps, keys.count, &costs));
    for (size_t i = 1; i < locations.count; i++) {
        const struct line_key *key = &keys.items[i];
        if (costs[i].flat || costs[i].cum)
            vector_push(lines, (struct line_cost){.vertex = key->vertex,
                                                  .file = key->file,
                                                  .line = key->line,
                                                  .location = locations.items[i],
                                                  .flat = costs[i].flat,
                                                  .cum = costs[i].cum});
    }
    vector_sort(lines, compare_lines);
    return NULL;
}
