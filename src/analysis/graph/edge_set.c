#include "analysis/graph/edge_set.h"

#include "base/interrupt.h"
#include "base/memory.h"
#include "base/parallel.h"

struct pass {
    const struct view *view;
    const value_vector *weights;
    struct edge_choice choice;
    struct edge_set *parts;
    size_t part_count;
};

struct walker {
    const struct pass *pass;
    struct edge_set found;
    id_vector last_samples; /* by edge: the last sample that added to it, counting from 1 */
    /* By frame: the edge of its latest call, plus one. Most call sites have one callee, so this
     * spares most lookups. */
    uint32_t *last_edges;
    id_vector stack;
};

struct edge *edge_set_intern(struct edge_set *set, uint32_t caller, uint32_t callee)
{
    struct link link = {caller, callee};
    uint32_t id = key_pool_intern(&set->links, &link);
    if (UNLIKELY(id == set->edges.count))
        vector_push(&set->edges, (struct edge){.caller = caller, .callee = callee});
    return &set->edges.items[id];
}

struct edge *edge_set_find(const struct edge_set *set, uint32_t caller, uint32_t callee)
{
    struct link link = {caller, callee};
    uint32_t id = key_pool_find(&set->links, &link);
    return id == NO_ID ? NULL : &set->edges.items[id];
}

void edge_set_deinit(struct edge_set *set)
{
    key_pool_deinit(&set->links);
    vector_deinit(&set->edges);
}

static uint32_t edge_of_call(struct walker *walker, uint32_t caller_frame, uint32_t callee_node)
{
    uint32_t *last = &walker->last_edges[caller_frame];
    if (!*last || walker->found.edges.items[*last - 1].callee != callee_node) {
        uint32_t caller_node = walker->pass->view->frame_map.items[caller_frame].node;
        const struct edge *edge = edge_set_intern(&walker->found, caller_node, callee_node);
        *last = (uint32_t)(edge - walker->found.edges.items) + 1;
        vector_extend(&walker->last_samples, *last);
    }
    return *last - 1;
}

/* Adds the sample's weight to the edge between the nodes of two frames. `skips_frames` says that
 * frames which are not kept lie between the two. */
static void add_call(struct walker *walker, size_t sample, uint32_t caller, uint32_t callee,
                     bool skips_frames)
{
    const struct view *view = walker->pass->view;
    const bool *touching = walker->pass->choice.touching;
    struct mapped_frame outer = view->frame_map.items[caller];
    struct mapped_frame inner = view->frame_map.items[callee];
    if ((touching && !touching[outer.node] && !touching[inner.node]) ||
        (outer.node == inner.node &&
         (skips_frames || !view_call_is_recursive(view, caller, callee))))
        return;

    uint32_t id = edge_of_call(walker, caller, inner.node);
    struct edge *edge = &walker->found.edges.items[id];
    if (walker->last_samples.items[id] != sample + 1)
        edge->value += walker->pass->weights->items[sample];
    walker->last_samples.items[id] = (uint32_t)sample + 1;
    edge->is_ever_called |= !(inner.flags & FRAME_INLINED);
    edge->is_indirect |= skips_frames || (outer.flags & FRAME_MAY_SKIP_CALLEES);
}

static void walk_sample(struct walker *walker, size_t sample)
{
    const struct view *view = walker->pass->view;
    const bool *kept = walker->pass->choice.kept;
    view_stack(view, &view->samples.items[sample], &walker->stack);
    const uint32_t *stack = walker->stack.items;
    size_t callee = SIZE_MAX;
    for (size_t i = 0; i < walker->stack.count; i++) {
        if (kept && !kept[view->frame_map.items[stack[i]].node])
            continue;
        if (callee != SIZE_MAX)
            add_call(walker, sample, stack[i], stack[callee], i != callee + 1);
        callee = i;
    }
}

static void walk_part(void *context, size_t index)
{
    const struct pass *pass = context;
    AUTO_FREE uint32_t *last_edges = NEW_ARRAY(uint32_t, pass->view->frame_map.count);
    struct walker walker = {.pass = pass, .last_edges = last_edges};
    size_t end = view_part_start(pass->view, index + 1, pass->part_count);
    for (size_t i = view_part_start(pass->view, index, pass->part_count);
         i < end && !interrupt_pending(); i++) {
        if (pass->weights->items[i])
            walk_sample(&walker, i);
    }
    pass->parts[index] = walker.found;
    vector_deinit(&walker.last_samples);
    vector_deinit(&walker.stack);
}

struct error *find_stack_edges(const struct view *view, const value_vector *weights,
                               struct edge_choice choice, struct edge_set *found)
{
    size_t part_count = view_part_count(view);
    AUTO_FREE struct edge_set *parts = NEW_ARRAY(struct edge_set, part_count);
    parallel_for(part_count, walk_part, &(struct pass){view, weights, choice, parts, part_count});
    for (struct edge_set *part = parts; part < parts + part_count; part++) {
        vector_foreach (edge, &part->edges) {
            struct edge *sum = edge_set_intern(found, edge->caller, edge->callee);
            sum->value += edge->value;
            sum->is_ever_called |= edge->is_ever_called;
            sum->is_indirect |= edge->is_indirect;
        }
        edge_set_deinit(part);
    }
    return interrupt_check();
}
