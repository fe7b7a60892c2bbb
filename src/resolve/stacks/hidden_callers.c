#include "resolve/stacks/hidden_callers.h"

/* A search that has met this many functions without a frame pointer gives up. */
enum { MOST_FRAMELESS_FUNCTIONS = 64 };

/* The ways in which a function's calls can lead to the lower frame. */
struct routes {
    bool direct;            /* by a direct call, with nothing but stubs and tail calls between */
    bool indirect;          /* by a call or a tail call whose target the code does not name */
    bool through_ifunc;     /* by a stub whose target is picked at run time, such as memcpy@plt */
    bool through_frameless; /* by direct calls of functions that have no frame pointer */
    bool through_opaque;    /* perhaps, by way of such a function that makes indirect calls */
};

struct route_search {
    struct hidden_callers *search;
    struct code_node lower;
    KEY_POOL(uint32_t) frameless; /* the functions that could be hidden too */
};

static bool makes_calls(const struct code_node *node)
{
    return node->callees.count || node->has_indirect_call;
}

static bool hides_its_caller(struct code_graph *graph, uint32_t node)
{
    return code_graph_read(graph, node)->lacks_frame_pointer;
}

/* Follows one function's calls. Sets only the first three members. */
static struct routes follow_calls(struct route_search *state, uint32_t caller)
{
    struct code_graph *graph = state->search->graph;
    struct tail_closure *closure = &state->search->closure;
    struct routes routes = {.indirect = code_graph_read(graph, caller)->has_indirect_call};
    for (size_t i = 0; i < graph->nodes.items[caller].callees.count; i++) {
        code_graph_follow_tail_calls(graph, graph->nodes.items[caller].callees.items[i],
                                     state->lower.function.binary, closure);
        routes.indirect |= closure->is_open;
        routes.through_ifunc |= closure->has_ifunc && !makes_calls(&state->lower);
        vector_foreach (id, &closure->nodes) {
            if (graph->nodes.items[*id].identity == state->lower.identity)
                routes.direct = true;
            else if (hides_its_caller(graph, *id))
                key_pool_intern(&state->frameless, id);
        }
    }
    return routes;
}

static struct routes find_routes(struct hidden_callers *search, uint32_t caller, uint32_t lower)
{
    struct route_search state = {search, *code_graph_read(search->graph, lower)};
    struct routes routes = follow_calls(&state, caller);
    for (size_t i = 0; i < state.frameless.count && !routes.through_frameless; i++) {
        if (i == MOST_FRAMELESS_FUNCTIONS) {
            routes.through_opaque = true;
            break;
        }
        struct routes further = follow_calls(&state, state.frameless.items[i]);
        routes.through_frameless = further.direct;
        routes.through_opaque |= further.indirect || further.through_ifunc;
    }
    key_pool_deinit(&state.frameless);
    return routes;
}

static bool has_route(struct routes routes)
{
    return routes.direct || routes.indirect || routes.through_ifunc || routes.through_frameless ||
           routes.through_opaque;
}

/* An indirect call in the hidden function could lead straight to the lower frame. But if that frame
 * is in another binary, and frameless functions could lead there too, those are the likelier way:
 * callers rarely hold pointers to a library's internal functions. More may then be hidden. */
static enum hidden_certainty certainty_of(struct routes routes, bool is_in_same_binary)
{
    if (!has_route(routes))
        return HIDDEN_UNRELATED;
    bool is_plain = routes.direct || routes.through_ifunc ||
                    (routes.indirect && (is_in_same_binary || !routes.through_opaque));
    return is_plain && !routes.through_frameless ? HIDDEN_ALONE : HIDDEN_IN_PART;
}

/* A function that can be hidden, with the routes of all its parts. */
struct suspect {
    uint32_t node;
    struct routes routes;
};

typedef VECTOR(struct suspect) suspect_vector;

static void add_suspect(struct hidden_callers *search, suspect_vector *suspects, uint32_t node,
                        uint32_t lower)
{
    struct routes routes = find_routes(search, node, lower);
    const struct code_node *nodes = search->graph->nodes.items;
    vector_foreach (known, suspects) {
        if (nodes[known->node].identity != nodes[node].identity)
            continue;
        known->routes.direct |= routes.direct;
        known->routes.indirect |= routes.indirect;
        known->routes.through_ifunc |= routes.through_ifunc;
        known->routes.through_frameless |= routes.through_frameless;
        known->routes.through_opaque |= routes.through_opaque;
        return;
    }
    vector_push(suspects, (struct suspect){node, routes});
}

/* The only suspect, or else the only one that has a route to the lower frame; or NULL. */
static const struct suspect *only_suspect(const suspect_vector *suspects)
{
    if (suspects->count == 1)
        return suspects->items;
    const struct suspect *found = NULL;
    vector_foreach (suspect, suspects) {
        if (found && has_route(suspect->routes))
            return NULL;
        if (has_route(suspect->routes))
            found = suspect;
    }
    return found;
}

/* The hidden function saved the return address in its frame. So it is the one that was called, or
 * one to which that made a tail call, and it has a frame pointer and makes calls. */
static struct hidden_caller work_out(struct hidden_callers *search, uint32_t called, uint32_t lower)
{
    struct code_graph *graph = search->graph;
    const struct binary *lower_binary = graph->nodes.items[lower].function.binary;
    struct tail_closure closure = {0};
    code_graph_follow_tail_calls(graph, called, lower_binary, &closure);
    AUTO_VECTOR id_vector nodes = closure.nodes;
    if (closure.is_open)
        return (struct hidden_caller){HIDDEN_UNKNOWN};

    AUTO_VECTOR suspect_vector suspects = {0};
    vector_foreach (node, &nodes) {
        if (makes_calls(&graph->nodes.items[*node]) && !hides_its_caller(graph, *node))
            add_suspect(search, &suspects, *node, lower);
    }
    const struct suspect *suspect = only_suspect(&suspects);
    if (!suspect)
        return (struct hidden_caller){suspects.count || closure.has_ifunc || closure.has_other_ifunc
                                          ? HIDDEN_UNKNOWN
                                          : HIDDEN_IMPOSSIBLE};
    bool is_in_same_binary = graph->nodes.items[suspect->node].function.binary == lower_binary;
    return (struct hidden_caller){certainty_of(suspect->routes, is_in_same_binary), suspect->node,
                                  suspect->routes.direct};
}

struct hidden_caller find_hidden_caller(struct hidden_callers *search, uint32_t called,
                                        uint32_t lower)
{
    uint32_t id = key_pool_intern(&search->pairs, &(uint64_t){(uint64_t)called << 32 | lower});
    if (id == search->results.count) {
        struct hidden_caller result = work_out(search, called, lower);
        vector_push(&search->results, result);
    }
    return search->results.items[id];
}

void hidden_callers_deinit(struct hidden_callers *search)
{
    key_pool_deinit(&search->pairs);
    vector_deinit(&search->results);
    vector_deinit(&search->closure.nodes);
}
