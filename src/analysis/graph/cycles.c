#include "analysis/graph/cycles.h"

#include "analysis/graph/loops.h"
#include "analysis/graph/ranking.h"
#include "base/memory.h"

const char *cycle_kind_name(enum cycle_kind kind)
{
    static const char *const names[] = {"recursion", "merged_names", "merged_contexts", "unknown"};
    return names[kind];
}

static bool recurses_as_a_whole(const struct loops *loops, uint32_t component)
{
    struct id_list members = grouping_items(&loops->components.members, component);
    for (size_t i = 0; i < members.count; i++) {
        if (loops->recursion_of[members.items[i]] != members.items[0])
            return false;
    }
    return true;
}

static enum cycle_kind kind_of_component(const struct loops *loops, const struct view *view,
                                         uint32_t component)
{
    if (recurses_as_a_whole(loops, component))
        return CYCLE_RECURSION;
    if (!loops->survives_splitting[component])
        return CYCLE_MERGED_NAMES;
    return view->has_arcs ? CYCLE_UNKNOWN : CYCLE_MERGED_CONTEXTS;
}

/* `*slot` is the cycle's index plus one, or 0 if it is yet to be made. */
static void add_member(struct cycles *cycles, const struct graph *graph, uint32_t *slot,
                       enum cycle_kind kind, uint32_t vertex)
{
    if (!*slot) {
        vector_push(&cycles->all, (struct cycle){kind});
        *slot = (uint32_t)cycles->all.count;
    }
    struct cycle *cycle = &cycles->all.items[*slot - 1];
    const struct frame *frame = view_frame_of_step(graph->view, graph_node(graph, vertex)->frame);
    cycle->has_lump |= frame && frames_function(graph->view->frames, frame->function)->is_lump;
    vector_push(&cycle->members, vertex);
}

static void gather_members(struct cycles *cycles, const struct graph *graph,
                           const struct loops *loops)
{
    AUTO_FREE uint32_t *true_slots = NEW_ARRAY(uint32_t, graph->vertices.count);
    AUTO_FREE uint32_t *false_slots = NEW_ARRAY(uint32_t, loops->components.count);
    AUTO_FREE enum cycle_kind *kinds = NEW_ARRAY(enum cycle_kind, loops->components.count);
    for (uint32_t component = 0; component < loops->components.count; component++)
        kinds[component] = kind_of_component(loops, graph->view, component);
    AUTO_VECTOR id_vector ranked = {0};
    graph_rank(graph, SORT_CUM, false, &ranked);
    vector_foreach (vertex, &ranked) {
        uint32_t component = loops->components.of_vertex[*vertex];
        uint32_t recursion = loops->recursion_of[*vertex];
        if (recursion != NO_ID)
            add_member(cycles, graph, &true_slots[recursion], CYCLE_RECURSION, *vertex);
        if (loops->is_in_cycle[*vertex] && kinds[component] != CYCLE_RECURSION)
            add_member(cycles, graph, &false_slots[component], kinds[component], *vertex);
    }
}

static void index_members(struct cycles *cycles, size_t vertex_count)
{
    for (size_t i = 0; i < vertex_count; i++)
        cycles->true_cycle_of[i] = cycles->false_cycle_of[i] = NO_ID;
    for (uint32_t i = 0; i < cycles->all.count; i++) {
        const struct cycle *cycle = &cycles->all.items[i];
        uint32_t *cycle_of =
            cycle->kind == CYCLE_RECURSION ? cycles->true_cycle_of : cycles->false_cycle_of;
        vector_foreach (member, &cycle->members)
            cycle_of[*member] = i;
    }
}

/* What the members spend themselves, and in calls that leave the cycle. */
static void weigh_by_arcs(struct cycles *cycles, const struct graph *graph,
                          const uint32_t *cycle_of)
{
    vector_foreach (vertex, &graph->vertices) {
        if (cycle_of[vertex->node] != NO_ID)
            cycles->all.items[cycle_of[vertex->node]].value += vertex->cost.flat;
    }
    vector_foreach (arc, &graph->arcs) {
        uint32_t cycle = cycle_of[arc->caller];
        if (cycle != NO_ID && cycle != cycle_of[arc->callee])
            cycles->all.items[cycle].value =
                MIN(cycles->all.items[cycle].value + arc->value, graph->view->measure.total);
    }
}

static struct error *weigh(struct cycles *cycles, const struct graph *graph,
                           const uint32_t *cycle_of)
{
    const struct view *view = graph->view;
    if (view->uses_arcs) {
        weigh_by_arcs(cycles, graph, cycle_of);
        return NULL;
    }
    uint32_t none = (uint32_t)cycles->all.count;
    AUTO_FREE struct step *steps = NEW_ARRAY(struct step, view->steps.count);
    for (size_t i = 0; i < view->steps.count; i++)
        steps[i].node = MIN(cycle_of[view->steps.items[i].node], none);
    AUTO_FREE struct cost *costs = NULL;
    TRY(tally_by_key(view, steps, (size_t)none + 1, &costs));
    for (uint32_t i = 0; i < none; i++)
        cycles->all.items[i].value += costs[i].cum;
    return NULL;
}

static int compare_heaviest_first(const void *first, const void *second)
{
    const struct cycle *a = first;
    const struct cycle *b = second;
    int result = COMPARE(llabs(b->value), llabs(a->value));
    if (!result)
        result = COMPARE(b->members.count, a->members.count);
    return result ? result : COMPARE(a->members.items[0], b->members.items[0]);
}

struct error *cycles_init(struct cycles *cycles, const struct graph *graph)
{
    *cycles = (struct cycles){
        .true_cycle_of = NEW_ARRAY(uint32_t, graph->vertices.count),
        .false_cycle_of = NEW_ARRAY(uint32_t, graph->vertices.count),
    };
    CLEANUP(loops_deinit) struct loops loops = {0};
    TRY(loops_init(&loops, graph));
    gather_members(cycles, graph, &loops);
    index_members(cycles, graph->vertices.count);
    return NULL;
}

struct error *cycles_weigh(struct cycles *cycles, const struct graph *graph)
{
    TRY(weigh(cycles, graph, cycles->true_cycle_of));
    TRY(weigh(cycles, graph, cycles->false_cycle_of));
    vector_sort(&cycles->all, compare_heaviest_first);
    index_members(cycles, graph->vertices.count);
    return NULL;
}

void cycles_deinit(struct cycles *cycles)
{
    vector_foreach (cycle, &cycles->all)
        vector_deinit(&cycle->members);
    vector_deinit(&cycles->all);
    free(cycles->true_cycle_of);
    free(cycles->false_cycle_of);
}

const struct cycle *cycle_of_edge(const struct cycles *cycles, const struct edge *edge)
{
    const uint32_t *maps[] = {cycles->true_cycle_of, cycles->false_cycle_of};
    for (size_t i = 0; cycles->all.count && i < ARRAY_LENGTH(maps); i++) {
        if (maps[i][edge->caller] != NO_ID && maps[i][edge->caller] == maps[i][edge->callee])
            return &cycles->all.items[maps[i][edge->caller]];
    }
    return NULL;
}
