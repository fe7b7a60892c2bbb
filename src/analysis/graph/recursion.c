#include "analysis/graph/recursion.h"

#include "base/interrupt.h"
#include "base/memory.h"

/* A visit is a frame of the current stack whose node is in a cycle. */
struct visit {
    uint32_t frame;
    /* Index of the next visit to the same function, towards the root; 0 for none. */
    uint32_t next_visit;
};

struct last_visit {
    uint32_t sample; /* counting from 1 */
    uint32_t visit;
};

struct search {
    struct recursion_evidence *evidence;
    const struct view *view;
    bool merges; /* some node stands for several functions */
    /* The calls within cycles, as pairs of functions and not of nodes. Filled only if `merges`. */
    KEY_POOL(struct link) calls;
    struct last_visit *seen; /* by function */
    /* By function: its latest caller, plus one. This spares most lookups in `calls`. */
    uint32_t *last_caller;
    id_vector stack;
    VECTOR(struct visit) visits;
};

/* The sets are a union-find forest, in which the lowest node of a set is its root. */
static uint32_t find_set(uint32_t *sets, uint32_t node)
{
    while (sets[node] != node)
        node = sets[node] = sets[sets[node]];
    return node;
}

static void note_recursion(struct recursion_evidence *evidence, uint32_t a, uint32_t b)
{
    uint32_t *sets = evidence->recursive_set_of;
    if (sets[a] == sets[b] && sets[a] != NO_ID)
        return;
    sets[a] = sets[a] == NO_ID ? a : sets[a];
    sets[b] = sets[b] == NO_ID ? b : sets[b];
    uint32_t first = find_set(sets, a);
    uint32_t second = find_set(sets, b);
    sets[MAX(first, second)] = MIN(first, second);
}

static uint32_t node_of(const struct search *search, uint32_t frame)
{
    return search->view->frame_map.items[frame].node;
}

static uint32_t function_of(const struct search *search, uint32_t frame)
{
    return search->view->frames->all.items[frame].function;
}

static bool is_unnamed(const struct search *search, uint32_t frame)
{
    return frames_function(search->view->frames, function_of(search, frame))->is_catch_all;
}

static bool share_cycle(const struct search *search, uint32_t a, uint32_t b)
{
    const uint32_t *component_of = search->evidence->components.of_node;
    return search->evidence->is_in_cycle[node_of(search, a)] &&
           component_of[node_of(search, a)] == component_of[node_of(search, b)];
}

static void note_call(struct search *search, uint32_t caller, uint32_t callee)
{
    struct link call = {function_of(search, caller), function_of(search, callee)};
    if (!search->merges || search->last_caller[call.to] == call.from + 1)
        return;
    search->last_caller[call.to] = call.from + 1;
    if (call.from != call.to && !is_unnamed(search, caller) && !is_unnamed(search, callee))
        key_pool_intern(&search->calls, &call);
}

static void list_visits(struct search *search, uint32_t sample_number)
{
    const uint32_t *stack = search->stack.items;
    search->visits.count = 0;
    for (size_t i = 0; i < search->stack.count; i++) {
        uint32_t frame = stack[i];
        if (!search->evidence->is_in_cycle[node_of(search, frame)] ||
            !view_real_frame(search->view, frame) ||
            (i && node_of(search, frame) == node_of(search, stack[i - 1]) &&
             !view_call_is_recursive(search->view, frame, stack[i - 1])))
            continue;
        uint32_t index = (uint32_t)search->visits.count;
        struct last_visit *seen = &search->seen[function_of(search, frame)];
        if (seen->sample == sample_number && !is_unnamed(search, frame))
            search->visits.items[seen->visit].next_visit = index;
        *seen = (struct last_visit){sample_number, index};
        vector_push(&search->visits, (struct visit){frame});
    }
}

/* Looks for recursion in the recorded stacks. If a function is twice in one stack, it and the
 * frames between all go into one recursive set. */
static struct error *examine_stacks(struct search *search)
{
    const struct view *view = search->view;
    for (uint32_t sample = 0; sample < view->samples.count && !interrupt_pending(); sample++) {
        if (view->samples.items[sample].is_estimated)
            continue;
        view_stack(view, &view->samples.items[sample], &search->stack);
        list_visits(search, sample + 1);
        const struct visit *visits = search->visits.items;
        for (uint32_t i = 0, end = 0; i + 1 < search->visits.count; i++) {
            end = MAX(end, visits[i].next_visit);
            if (!share_cycle(search, visits[i].frame, visits[i + 1].frame))
                continue;
            note_call(search, visits[i + 1].frame, visits[i].frame);
            if (i < end)
                note_recursion(search->evidence, node_of(search, visits[i].frame),
                               node_of(search, visits[i + 1].frame));
        }
    }
    return interrupt_check();
}

/* Looks for recursion in the arcs. A function that calls itself recurses. An arc that re-enters a
 * function is taken as proof that its whole cycle does. */
static void examine_arcs(struct search *search)
{
    const struct view *view = search->view;
    struct recursion_evidence *evidence = search->evidence;
    AUTO_FREE bool *is_proved = NEW_ARRAY(bool, evidence->components.count);
    vector_foreach (arc, &view->arcs) {
        uint32_t caller = view_outermost_frame(view, arc->caller);
        uint32_t callee = view_outermost_frame(view, arc->callee);
        uint32_t node = node_of(search, callee);
        if (!share_cycle(search, caller, callee))
            continue;
        note_call(search, caller, callee);
        if (function_of(search, caller) != function_of(search, callee))
            is_proved[evidence->components.of_node[node]] |= arc->reenters;
        else if (view_call_is_recursive(view, caller, callee))
            note_recursion(evidence, node, node);
    }
    for (uint32_t component = 0; component < evidence->components.count; component++) {
        struct id_list members = grouping_items(&evidence->components.members, component);
        for (size_t i = 0; is_proved[component] && i < members.count; i++)
            note_recursion(evidence, members.items[0], members.items[i]);
    }
}

/* Sets `survives_splitting`. Looks for cycles again, with merged functions kept apart. A component
 * survives if one of those cycles passes through all its nodes. */
static void find_survivors(const struct search *search)
{
    const struct view *view = search->view;
    struct recursion_evidence *evidence = search->evidence;
    if (!search->merges) {
        memset(evidence->survives_splitting, true, evidence->components.count);
        return;
    }
    CLEANUP(components_deinit) struct components apart;
    components_init(&apart, view->frames->functions.all.count,
                    &(link_vector){search->calls.items, search->calls.count});
    for (uint32_t i = 0; i < apart.count; i++) {
        struct id_list functions = grouping_items(&apart.members, i);
        AUTO_KEY_POOL KEY_POOL(uint32_t) nodes = {0};
        for (size_t j = 0; functions.count > 1 && j < functions.count; j++)
            key_pool_intern(&nodes, &view->naming.group_of[functions.items[j]]);
        uint32_t component =
            evidence->components.of_node[view->naming.group_of[functions.items[0]]];
        evidence->survives_splitting[component] |=
            nodes.count == grouping_items(&evidence->components.members, component).count;
    }
}

static void search_deinit(struct search *search)
{
    key_pool_deinit(&search->calls);
    free(search->seen);
    free(search->last_caller);
    vector_deinit(&search->stack);
    vector_deinit(&search->visits);
}

struct error *recursion_evidence_init(struct recursion_evidence *evidence,
                                      const struct graph *graph)
{
    const struct view *view = graph->view;
    size_t count = graph->nodes.count;
    graph_components(graph, &graph->edges, &evidence->components);
    evidence->is_in_cycle = NEW_ARRAY(bool, count);
    evidence->recursive_set_of = NEW_ARRAY(uint32_t, count);
    for (size_t node = 0; node < count; node++)
        evidence->recursive_set_of[node] = NO_ID;
    evidence->survives_splitting = NEW_ARRAY(bool, evidence->components.count);
    CLEANUP(search_deinit)
    struct search search = {
        .evidence = evidence,
        .view = view,
        .merges = view->naming.merges,
        .seen = NEW_ARRAY(struct last_visit, view->frames->functions.all.count),
        .last_caller = NEW_ARRAY(uint32_t, view->frames->functions.all.count),
    };
    bool has_cycle = false;
    vector_foreach (edge, &graph->edges) {
        const struct node *node = graph_view_node(graph, edge->caller);
        if (evidence->components.of_node[edge->caller] !=
            evidence->components.of_node[edge->callee])
            continue;
        has_cycle = evidence->is_in_cycle[edge->caller] = true;
        search.merges |= node->frame != NO_ID && is_unnamed(&search, node->frame);
    }
    if (!has_cycle)
        return NULL;
    TRY(examine_stacks(&search));
    examine_arcs(&search);
    find_survivors(&search);
    for (uint32_t node = 0; node < count; node++) {
        if (evidence->recursive_set_of[node] != NO_ID)
            evidence->recursive_set_of[node] = find_set(evidence->recursive_set_of, node);
    }
    return NULL;
}

void recursion_evidence_deinit(struct recursion_evidence *evidence)
{
    components_deinit(&evidence->components);
    free(evidence->is_in_cycle);
    free(evidence->recursive_set_of);
    free(evidence->survives_splitting);
}
