#include "analysis/graph/loops.h"

#include "base/interrupt.h"
#include "base/memory.h"

/* A step of the current path that is part of a cycle. */
struct visit {
    uint32_t step;
    uint32_t reach; /* the last later visit to the same function; 0 for none */
};

struct sighting_in_path {
    uint32_t sample; /* plus one */
    uint32_t visit;
};

struct inquiry {
    struct loops *loops;
    const struct view *view;
    bool merges;                 /* some node stands for several functions */
    KEY_POOL(struct link) calls; /* between the functions of one component, if that could matter */
    struct sighting_in_path *seen; /* by function */
    uint32_t *last_caller;         /* by function, plus one; spares most lookups in `calls` */
    id_vector path;
    VECTOR(struct visit) visits;
};

static uint32_t find_set(uint32_t *sets, uint32_t vertex)
{
    while (sets[vertex] != vertex)
        vertex = sets[vertex] = sets[sets[vertex]];
    return vertex;
}

static void note_recursion(struct loops *loops, uint32_t a, uint32_t b)
{
    uint32_t *sets = loops->recursion_of;
    if (sets[a] == sets[b] && sets[a] != NO_ID)
        return;
    sets[a] = sets[a] == NO_ID ? a : sets[a];
    sets[b] = sets[b] == NO_ID ? b : sets[b];
    uint32_t first = find_set(sets, a);
    uint32_t second = find_set(sets, b);
    sets[MAX(first, second)] = MIN(first, second);
}

static uint32_t node_of(const struct inquiry *inquiry, uint32_t step)
{
    return inquiry->view->steps.items[step].node;
}

static uint32_t function_of(const struct inquiry *inquiry, uint32_t step)
{
    return inquiry->view->frames->all.items[step].function;
}

static bool is_lump(const struct inquiry *inquiry, uint32_t step)
{
    return frames_function(inquiry->view->frames, function_of(inquiry, step))->is_lump;
}

static bool share_cycle(const struct inquiry *inquiry, uint32_t a, uint32_t b)
{
    const uint32_t *component_of = inquiry->loops->components.of_vertex;
    return inquiry->loops->is_in_cycle[node_of(inquiry, a)] &&
           component_of[node_of(inquiry, a)] == component_of[node_of(inquiry, b)];
}

static void note_call(struct inquiry *inquiry, uint32_t caller, uint32_t callee)
{
    struct link call = {function_of(inquiry, caller), function_of(inquiry, callee)};
    if (!inquiry->merges || inquiry->last_caller[call.to] == call.from + 1)
        return;
    inquiry->last_caller[call.to] = call.from + 1;
    if (call.from != call.to && !is_lump(inquiry, caller) && !is_lump(inquiry, callee))
        key_pool_intern(&inquiry->calls, &call);
}

static void list_visits(struct inquiry *inquiry, uint32_t stamp)
{
    const uint32_t *path = inquiry->path.items;
    inquiry->visits.count = 0;
    for (size_t i = 0; i < inquiry->path.count; i++) {
        uint32_t step = path[i];
        if (!inquiry->loops->is_in_cycle[node_of(inquiry, step)] ||
            !view_frame_of_step(inquiry->view, step) ||
            (i && node_of(inquiry, step) == node_of(inquiry, path[i - 1]) &&
             !steps_recurse(inquiry->view, step, path[i - 1])))
            continue;
        uint32_t index = (uint32_t)inquiry->visits.count;
        struct sighting_in_path *seen = &inquiry->seen[function_of(inquiry, step)];
        if (seen->sample == stamp && !is_lump(inquiry, step))
            inquiry->visits.items[seen->visit].reach = index;
        *seen = (struct sighting_in_path){stamp, index};
        vector_push(&inquiry->visits, (struct visit){step});
    }
}

/* All that lies between two visits to one function recurses. */
static struct error *examine_stacks(struct inquiry *inquiry)
{
    const struct view *view = inquiry->view;
    for (uint32_t sample = 0; sample < view->samples.count && !interrupt_pending(); sample++) {
        if (view->measure.sources.items[view->samples.items[sample].source].input->arcs.count)
            continue;
        view_path(view, &view->samples.items[sample], &inquiry->path);
        list_visits(inquiry, sample + 1);
        const struct visit *visits = inquiry->visits.items;
        for (uint32_t i = 0, reach = 0; i + 1 < inquiry->visits.count; i++) {
            reach = MAX(reach, visits[i].reach);
            if (!share_cycle(inquiry, visits[i].step, visits[i + 1].step))
                continue;
            note_call(inquiry, visits[i + 1].step, visits[i].step);
            if (i < reach)
                note_recursion(inquiry->loops, node_of(inquiry, visits[i].step),
                               node_of(inquiry, visits[i + 1].step));
        }
    }
    return interrupt_check();
}

/* A function that calls itself recurses, and a call to a deeper level proves it of its cycle. */
static void examine_arcs(struct inquiry *inquiry)
{
    const struct view *view = inquiry->view;
    struct loops *loops = inquiry->loops;
    AUTO_FREE bool *is_proved = NEW_ARRAY(bool, loops->components.count);
    vector_foreach (arc, &view->arcs) {
        uint32_t caller = view_outermost_step(view, arc->caller);
        uint32_t callee = view_outermost_step(view, arc->callee);
        uint32_t node = node_of(inquiry, callee);
        if (!share_cycle(inquiry, caller, callee))
            continue;
        note_call(inquiry, caller, callee);
        if (function_of(inquiry, caller) != function_of(inquiry, callee))
            is_proved[loops->components.of_vertex[node]] |= arc->reenters;
        else if (steps_recurse(view, caller, callee))
            note_recursion(loops, node, node);
    }
    for (uint32_t component = 0; component < loops->components.count; component++) {
        struct id_list members = grouping_items(&loops->components.members, component);
        for (size_t i = 0; is_proved[component] && i < members.count; i++)
            note_recursion(loops, members.items[0], members.items[i]);
    }
}

static void find_survivors(const struct inquiry *inquiry)
{
    const struct view *view = inquiry->view;
    struct loops *loops = inquiry->loops;
    if (!inquiry->merges) {
        memset(loops->survives_splitting, true, loops->components.count);
        return;
    }
    CLEANUP(components_deinit) struct components apart;
    components_init(&apart, view->frames->functions.all.count,
                    &(link_vector){inquiry->calls.items, inquiry->calls.count});
    for (uint32_t i = 0; i < apart.count; i++) {
        struct id_list functions = grouping_items(&apart.members, i);
        AUTO_KEY_POOL KEY_POOL(uint32_t) nodes = {0};
        for (size_t j = 0; functions.count > 1 && j < functions.count; j++)
            key_pool_intern(&nodes, &view->naming.group_of[functions.items[j]]);
        uint32_t component = loops->components.of_vertex[view->naming.group_of[functions.items[0]]];
        loops->survives_splitting[component] |=
            nodes.count == grouping_items(&loops->components.members, component).count;
    }
}

static void inquiry_deinit(struct inquiry *inquiry)
{
    key_pool_deinit(&inquiry->calls);
    free(inquiry->seen);
    free(inquiry->last_caller);
    vector_deinit(&inquiry->path);
    vector_deinit(&inquiry->visits);
}

struct error *loops_init(struct loops *loops, const struct graph *graph)
{
    const struct view *view = graph->view;
    size_t count = graph->vertices.count;
    graph_components(graph, &graph->edges, &loops->components);
    loops->is_in_cycle = NEW_ARRAY(bool, count);
    loops->recursion_of = NEW_ARRAY(uint32_t, count);
    for (size_t vertex = 0; vertex < count; vertex++)
        loops->recursion_of[vertex] = NO_ID;
    loops->survives_splitting = NEW_ARRAY(bool, loops->components.count);
    CLEANUP(inquiry_deinit)
    struct inquiry inquiry = {
        .loops = loops,
        .view = view,
        .merges = view->naming.merges,
        .seen = NEW_ARRAY(struct sighting_in_path, view->frames->functions.all.count),
        .last_caller = NEW_ARRAY(uint32_t, view->frames->functions.all.count),
    };
    bool has_cycle = false;
    vector_foreach (edge, &graph->edges) {
        const struct node *node = graph_node(graph, edge->caller);
        if (loops->components.of_vertex[edge->caller] != loops->components.of_vertex[edge->callee])
            continue;
        has_cycle = loops->is_in_cycle[edge->caller] = true;
        inquiry.merges |= node->frame != NO_ID && is_lump(&inquiry, node->frame);
    }
    if (!has_cycle)
        return NULL;
    TRY(examine_stacks(&inquiry));
    examine_arcs(&inquiry);
    find_survivors(&inquiry);
    for (uint32_t vertex = 0; vertex < count; vertex++) {
        if (loops->recursion_of[vertex] != NO_ID)
            loops->recursion_of[vertex] = find_set(loops->recursion_of, vertex);
    }
    return NULL;
}

void loops_deinit(struct loops *loops)
{
    components_deinit(&loops->components);
    free(loops->is_in_cycle);
    free(loops->recursion_of);
    free(loops->survives_splitting);
}
