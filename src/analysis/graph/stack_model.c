/* The cost models that read a view's stacks: one gives sums, and the other means. */
#include "analysis/graph/cost_model.h"
#include "analysis/graph/edge_set.h"
#include "base/interrupt.h"
#include "base/memory.h"

static struct error *sum_nodes(struct graph *graph)
{
    const struct view *view = graph->view;
    AUTO_FREE struct cost *costs = NULL;
    TRY(tally(view, &view->values, &costs));
    vector_foreach (node, &graph->nodes)
        node->cost = costs[node->node];
    /* Estimated stacks have no call counts, so those still come from the arcs. */
    return view->settings.granularity == GRANULARITY_FUNCTIONS ? graph_gather_arcs(graph) : NULL;
}

static struct error *sum_edges(struct graph *graph, struct edge_choice choice)
{
    AUTO_EDGE_SET struct edge_set found = {0};
    TRY(find_stack_edges(graph->view, &graph->view->values, choice, &found));
    vector_foreach (arc, &graph->arcs) {
        struct edge *edge = choice.with_every_arc
                                ? edge_set_intern(&found, arc->caller, arc->callee)
                                : edge_set_find(&found, arc->caller, arc->callee);
        if (edge)
            edge->calls = arc->calls;
    }
    vector_foreach (edge, &found.edges) {
        if (graph_shows_node(graph, edge->caller) && graph_shows_node(graph, edge->callee))
            vector_push(&graph->edges, *edge);
    }
    return NULL;
}

static struct error *sum_buckets(const struct graph *graph, struct buckets buckets,
                                 struct cost **costs)
{
    return tally_buckets(graph->view, &graph->view->values, buckets, costs);
}

static struct error *sum_sets(const struct graph *graph, struct node_sets sets, int64_t *values)
{
    const struct view *view = graph->view;
    uint32_t in_no_set = (uint32_t)sets.count;
    AUTO_FREE uint32_t *set_of_frame = NEW_ARRAY(uint32_t, view->frame_map.count);
    for (size_t i = 0; i < view->frame_map.count; i++)
        set_of_frame[i] = MIN(sets.of_node[view->frame_map.items[i].node], in_no_set);
    AUTO_FREE struct cost *costs = NULL;
    TRY(sum_buckets(graph, (struct buckets){set_of_frame, sets.count + 1}, &costs));
    for (size_t i = 0; i < sets.count; i++)
        values[i] += costs[i].cum;
    return NULL;
}

struct call_site_pass {
    const struct view *view;
    struct call_sites *sites;
    uint32_t *last_samples; /* by node: the last sample to hold it, counting from 1 */
    uint32_t *last_calls;   /* by frame: its latest call's index in `sites`, plus one */
};

/* The index in `sites` of the call from `frame` to `callee`, which is added if it is new. Most
 * frames make the same call every time, so remembering the latest spares most lookups. */
static uint32_t index_of_call(const struct call_site_pass *pass, uint32_t frame, bool is_reentered,
                              struct function_level callee)
{
    uint32_t *last = &pass->last_calls[frame];
    const struct call_site_key *key = *last ? &pass->sites->keys.items[*last - 1] : NULL;
    if (!key || key->function.is_reentered != is_reentered || key->callee.node != callee.node ||
        key->callee.is_reentered != callee.is_reentered)
        *last = 1 + call_sites_intern(pass->sites,
                                      call_site_key_of(pass->view, frame, is_reentered, &callee));
    return *last - 1;
}

static struct error *add_calls_of_stack(const struct call_site_pass *pass, uint32_t sample,
                                        struct id_list stack)
{
    const struct view *view = pass->view;
    struct call_site_cost cost = {.value = view->values.items[sample]};
    uint32_t caller = NO_ID;
    bool is_reentered = false;
    for (size_t i = stack.count; i-- > 0; caller = stack.items[i]) {
        uint32_t frame = stack.items[i];
        uint32_t node = view->frame_map.items[frame].node;
        if (caller != NO_ID && view->frame_map.items[caller].node == node &&
            !view_call_is_recursive(view, caller, frame))
            continue;
        struct function_level callee = {node, pass->last_samples[node] == sample + 1};
        pass->last_samples[node] = sample + 1;
        if (caller != NO_ID)
            TRY(call_sites_add_at(pass->sites, index_of_call(pass, caller, is_reentered, callee),
                                  cost));
        is_reentered = callee.is_reentered;
    }
    return call_sites_add(pass->sites, call_site_key_of(view, caller, is_reentered, NULL), cost);
}

struct error *find_stack_call_sites(const struct view *view, struct call_sites *sites)
{
    AUTO_FREE uint32_t *last_samples = NEW_ARRAY(uint32_t, view->nodes.count);
    AUTO_FREE uint32_t *last_calls = NEW_ARRAY(uint32_t, view->frame_map.count);
    struct call_site_pass pass = {view, sites, last_samples, last_calls};
    AUTO_VECTOR id_vector stack = {0};
    for (uint32_t i = 0; i < view->samples.count && !interrupt_pending(); i++) {
        view_stack(view, &view->samples.items[i], &stack);
        if (stack.count == 0)
            vector_push(&stack, view->first_root + ROOT_NO_STACK);
        TRY(add_calls_of_stack(&pass, i, id_list_of(&stack)));
    }
    return interrupt_check();
}

static struct error *sum_call_sites(const struct graph *graph, struct call_sites *sites)
{
    return find_stack_call_sites(graph->view, sites);
}

const struct cost_model stack_model = {
    .cost_nodes = sum_nodes,
    .find_edges = sum_edges,
    .cost_buckets = sum_buckets,
    .cost_sets = sum_sets,
    .find_call_sites = sum_call_sites,
};

static struct error *average_nodes(struct graph *graph)
{
    const struct view *view = graph->view;
    TRY(sum_nodes(graph));
    AUTO_FREE struct cost *divisors = NULL;
    TRY(tally(view, &view->divisors, &divisors));
    vector_foreach (node, &graph->nodes) {
        node->cost.flat = view_mean(view, node->cost.flat, divisors[node->node].flat);
        node->cost.cum = view_mean(view, node->cost.cum, divisors[node->node].cum);
    }
    return NULL;
}

static struct error *average_edges(struct graph *graph, struct edge_choice choice)
{
    TRY(sum_edges(graph, choice));
    AUTO_EDGE_SET struct edge_set divisors = {0};
    TRY(find_stack_edges(graph->view, &graph->view->divisors, choice, &divisors));
    vector_foreach (edge, &graph->edges) {
        const struct edge *divisor = edge_set_find(&divisors, edge->caller, edge->callee);
        if (divisor)
            edge->value = view_mean(graph->view, edge->value, divisor->value);
    }
    return NULL;
}

const struct cost_model mean_model = {
    .cost_nodes = average_nodes,
    .find_edges = average_edges,
    .cost_buckets = sum_buckets,
    .cost_sets = sum_sets,
    .find_call_sites = sum_call_sites,
};
