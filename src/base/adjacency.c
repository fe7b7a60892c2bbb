#include "base/adjacency.h"

#include "base/memory.h"

static uint32_t key_at(const uint32_t *keys, size_t stride, size_t index)
{
    return keys[index * (stride / sizeof *keys)];
}

void grouping_init(struct grouping *grouping, size_t key_count, const uint32_t *keys, size_t stride,
                   size_t item_count)
{
    grouping->first = NEW_ARRAY(uint32_t, key_count + 1);
    grouping->items = NEW_ARRAY(uint32_t, item_count);
    if (!keys)
        return;
    for (size_t i = 0; i < item_count; i++)
        grouping->first[key_at(keys, stride, i)]++;
    for (size_t key = 1; key <= key_count; key++)
        grouping->first[key] += grouping->first[key - 1];
    for (size_t i = item_count; i-- > 0;)
        grouping->items[--grouping->first[key_at(keys, stride, i)]] = (uint32_t)i;
}

void grouping_deinit(struct grouping *grouping)
{
    free(grouping->first);
    free(grouping->items);
}

/* Tarjan's algorithm, with a stack of its own so that no graph is too deep. */
struct search {
    const link_vector *links;
    struct grouping outgoing;
    struct components *components;
    uint32_t *order;   /* by node: its number in the search; 0 if not reached */
    uint32_t *lowest;  /* by node: the least `order` that it reaches (Tarjan's lowlink) */
    uint32_t *visited; /* by node: how many of its links were followed */
    uint32_t reached;
    id_vector path;       /* from the start of the search to the current node */
    id_vector unassigned; /* the nodes that were reached and have no component yet */
};

static void enter(struct search *search, uint32_t node)
{
    search->order[node] = search->lowest[node] = ++search->reached;
    search->components->of_node[node] = NO_ID;
    vector_push(&search->path, node);
    vector_push(&search->unassigned, node);
}

static void leave(struct search *search, uint32_t node)
{
    if (--search->path.count) {
        uint32_t *parent_lowest = &search->lowest[vector_last(&search->path)];
        *parent_lowest = MIN(*parent_lowest, search->lowest[node]);
    }
    if (search->lowest[node] != search->order[node])
        return;
    for (uint32_t member = NO_ID; member != node;) {
        member = search->unassigned.items[--search->unassigned.count];
        search->components->of_node[member] = (uint32_t)search->components->count;
    }
    search->components->count++;
}

static void search_from(struct search *search, uint32_t start)
{
    enter(search, start);
    while (search->path.count) {
        uint32_t node = vector_last(&search->path);
        struct id_list links = grouping_items(&search->outgoing, node);
        if (search->visited[node] == links.count) {
            leave(search, node);
            continue;
        }
        uint32_t next = search->links->items[links.items[search->visited[node]++]].to;
        if (!search->order[next])
            enter(search, next);
        else if (search->components->of_node[next] == NO_ID)
            search->lowest[node] = MIN(search->lowest[node], search->order[next]);
    }
}

void components_init(struct components *components, size_t node_count, const link_vector *links)
{
    *components = (struct components){.of_node = NEW_ARRAY(uint32_t, node_count)};
    AUTO_FREE uint32_t *order = NEW_ARRAY(uint32_t, node_count);
    AUTO_FREE uint32_t *lowest = NEW_ARRAY(uint32_t, node_count);
    AUTO_FREE uint32_t *visited = NEW_ARRAY(uint32_t, node_count);
    struct search search = {
        .links = links,
        .components = components,
        .order = order,
        .lowest = lowest,
        .visited = visited,
    };
    grouping_init_by(&search.outgoing, node_count, links, from);
    for (uint32_t node = 0; node < node_count; node++) {
        if (!order[node])
            search_from(&search, node);
    }
    grouping_init(&components->members, components->count, components->of_node, sizeof(uint32_t),
                  node_count);
    grouping_deinit(&search.outgoing);
    vector_deinit(&search.path);
    vector_deinit(&search.unassigned);
}

void components_deinit(struct components *components)
{
    free(components->of_node);
    grouping_deinit(&components->members);
}
