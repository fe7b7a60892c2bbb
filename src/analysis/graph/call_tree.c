#include "analysis/graph/call_tree.h"

#include "base/interrupt.h"
#include "base/memory.h"

enum { LONGEST_FOLDED_CYCLE = 8, NODES_BEFORE_SKETCH = 1 << 18, SKETCH_CELLS = 1 << 21 };

/* A node of the tree before it is trimmed. Node 0 is the parent of all roots. */
struct trie_node {
    uint32_t node; /* an index into the view's nodes */
    uint32_t parent;
    uint32_t last_child; /* a cache: the child that was looked up last, or 0 */
    bool is_recursive;
    struct cost cost;
    int64_t size; /* the sum of the absolute values of its samples */
    int64_t base_cum;
    double variance;
};

struct trie_edge {
    uint32_t parent;
    uint32_t node;
};

/* One frame on a sample's way down the tree. */
struct path_entry {
    uint32_t node;
    bool is_inlined;
    bool is_recursive;
};

struct builder {
    const struct view *view;
    const struct tree_settings *settings;
    struct cost *node_sizes; /* by node of the view: sums of absolute values */
    /* A count-min sketch: by the hash of a path, an upper bound on the size of its tree node. It
     * keeps paths below the cutoff out of the trie, and is NULL until the trie has grown large. */
    int64_t *sketch;
    int64_t cutoff;
    bool is_cut;
    KEY_POOL(struct trie_edge) edges; /* edge N leads to node N + 1 */
    VECTOR(struct trie_node) trie;
    id_vector stack;
    VECTOR(struct path_entry) path;
};

/* The least N for which the path's last N entries repeat the N before them; 0 if there is none. */
static size_t length_of_repeat(const struct path_entry *path, size_t count)
{
    for (size_t length = 1; length <= MIN(count / 2, LONGEST_FOLDED_CYCLE); length++) {
        size_t same = 0;
        while (same < length && path[count - 1 - same].node == path[count - 1 - same - length].node)
            same++;
        if (same == length)
            return length;
    }
    return 0;
}

/* Sets builder->path to the sample's nodes. Returns false if it had to end the path early, before
 * a node whose total is below the cutoff. */
static bool find_path(struct builder *builder, const struct view_sample *sample)
{
    const id_vector *stack = &builder->stack;
    view_stack(builder->view, sample, &builder->stack);
    builder->path.count = 0;
    vector_reserve(&builder->path, stack->count);
    for (size_t i = 0; i < stack->count; i++) {
        size_t index = builder->settings->from_leaves ? i : stack->count - 1 - i;
        struct mapped_frame frame = builder->view->frame_map.items[stack->items[index]];
        if (builder->node_sizes[frame.node].cum < builder->cutoff)
            return false;
        struct path_entry *path = builder->path.items;
        path[builder->path.count++] = (struct path_entry){frame.node, frame.flags & FRAME_INLINED};
        size_t repeat =
            builder->settings->folds_recursion ? length_of_repeat(path, builder->path.count) : 0;
        builder->path.count -= repeat;
        if (repeat)
            path[builder->path.count - repeat].is_recursive = true;
    }
    return true;
}

static uint64_t extend_hash(uint64_t hash, uint64_t part)
{
    hash = (hash + part + 1) * FIBONACCI_MULTIPLIER;
    return hash ^ hash >> 32;
}

/* Extends the hash of a path by a node, and gives the cell of the longer path. */
static int64_t *next_cell(const struct builder *builder, uint64_t *hash, uint32_t node)
{
    *hash = extend_hash(*hash, node);
    return &builder->sketch[*hash % SKETCH_CELLS];
}

static void fill_sketch(struct builder *builder)
{
    const struct view *view = builder->view;
    builder->sketch = NEW_ARRAY(int64_t, SKETCH_CELLS);
    for (size_t i = 0; i < view->samples.count && !interrupt_pending(); i++) {
        find_path(builder, &view->samples.items[i]);
        uint64_t hash = 0;
        vector_foreach (entry, &builder->path) {
            int64_t *cell = next_cell(builder, &hash, entry->node);
            *cell += MIN(llabs(view->values.items[i]), builder->cutoff - *cell);
        }
    }
}

static uint32_t child_of(struct builder *builder, uint32_t parent, uint32_t node)
{
    uint32_t child = builder->trie.items[parent].last_child;
    if (child && builder->trie.items[child].node == node)
        return child;
    struct trie_edge edge = {parent, node};
    child = 1 + key_pool_intern(&builder->edges, &edge);
    if (child == builder->trie.count)
        vector_push(&builder->trie, (struct trie_node){.node = node, .parent = parent});
    return builder->trie.items[parent].last_child = child;
}

static void add_sample(struct builder *builder, size_t index)
{
    const struct view_sample *sample = &builder->view->samples.items[index];
    int64_t value = builder->view->values.items[index];
    double variance = builder->settings->variances ? builder->settings->variances[index] : 0;
    bool is_whole = find_path(builder, sample);
    builder->is_cut |= !is_whole;
    builder->trie.items[0].size += llabs(value);
    uint32_t current = 0;
    uint64_t hash = 0;
    vector_foreach (entry, &builder->path) {
        if (builder->sketch && *next_cell(builder, &hash, entry->node) < builder->cutoff) {
            builder->is_cut = true;
            return;
        }
        bool is_leaf = builder->settings->from_leaves
                           ? current == 0
                           : is_whole && entry == &vector_last(&builder->path);
        current = child_of(builder, current, entry->node);
        struct trie_node *node = &builder->trie.items[current];
        node->size += llabs(value);
        node->base_cum -= sample->is_base ? value : 0;
        node->variance += variance;
        node->is_recursive |= entry->is_recursive;
        node->cost.cum += value;
        node->cost.flat += is_leaf ? value : 0;
        node->cost.is_ever_inlined |= entry->is_inlined;
        node->cost.is_ever_called |= !entry->is_inlined;
    }
}

static struct error *build_trie(struct builder *builder)
{
    const struct view *view = builder->view;
    AUTO_VECTOR value_vector sizes = {0};
    int64_t all = 0;
    vector_foreach (value, &view->values) {
        vector_push(&sizes, llabs(*value));
        all += llabs(*value);
    }
    builder->cutoff = (int64_t)((long double)all * MIN(builder->settings->least_fraction, 1));
    TRY(tally(view, &sizes, &builder->node_sizes));
    vector_push(&builder->trie, (struct trie_node){.node = NO_ID});
    for (size_t i = 0; i < view->samples.count && !interrupt_pending(); i++) {
        if (builder->trie.count > NODES_BEFORE_SKETCH && builder->cutoff && !builder->sketch)
            fill_sketch(builder);
        add_sample(builder, i);
    }
    return interrupt_check();
}

/* Sorts by width, then by index. A parent is at least as wide as its child and its index is lower,
 * so it comes first. Cutting the sorted list anywhere therefore leaves a tree. */
static int compare_widest_first(const void *first, const void *second, void *context)
{
    const struct tree_node *nodes = context;
    uint32_t a = *(const uint32_t *)first;
    uint32_t b = *(const uint32_t *)second;
    return nodes[a].width != nodes[b].width ? COMPARE(nodes[b].width, nodes[a].width)
                                            : COMPARE(a, b);
}

/* A node that a depth-first walk has yet to add to the tree. */
struct visit {
    uint32_t source; /* an index into the nodes that are being arranged */
    uint32_t parent; /* an index into the tree's nodes, or NO_ID */
    bool is_last;
    bool is_only;
};

typedef VECTOR(struct visit) visit_vector;

/* `children` are indexes into `kept`. */
static void push_visits(visit_vector *waiting, const id_vector *kept, struct id_list children,
                        uint32_t parent)
{
    for (size_t i = children.count; i-- > 0;)
        vector_push(waiting, (struct visit){kept->items[children.items[i]], parent,
                                            i + 1 == children.count, children.count == 1});
}

static void find_ends(struct call_tree *tree)
{
    for (size_t i = tree->nodes.count; i-- > 0;) {
        struct tree_node *node = &tree->nodes.items[i];
        if (node->parent != NO_ID)
            tree->nodes.items[node->parent].end =
                MAX(tree->nodes.items[node->parent].end, node->end);
    }
}

void call_tree_arrange(struct call_tree *tree, const tree_node_vector *nodes, id_vector *kept)
{
    vector_sort_with(kept, compare_widest_first, nodes->items);
    uint32_t above_roots = (uint32_t)nodes->count;
    AUTO_VECTOR id_vector parents = {0};
    vector_foreach (index, kept)
        vector_push(&parents, MIN(nodes->items[*index].parent, above_roots));
    CLEANUP(grouping_deinit) struct grouping children;
    grouping_init(&children, nodes->count + 1, parents.items, sizeof(uint32_t), parents.count);

    AUTO_VECTOR visit_vector waiting = {0};
    push_visits(&waiting, kept, grouping_items(&children, above_roots), NO_ID);
    while (waiting.count) {
        struct visit visit = waiting.items[--waiting.count];
        uint32_t index = (uint32_t)tree->nodes.count;
        struct tree_node node = nodes->items[visit.source];
        node.parent = visit.parent;
        node.depth = visit.parent == NO_ID ? 0 : tree->nodes.items[visit.parent].depth + 1;
        node.end = index + 1;
        node.is_last = visit.is_last;
        node.is_only = visit.is_only;
        vector_push(&tree->nodes, node);
        tree->height = MAX(tree->height, node.depth + 1);
        push_visits(&waiting, kept, grouping_items(&children, visit.source), index);
    }
    find_ends(tree);
}

/* Adds the nodes of the trie that reach the cutoff, each after its parent. */
static void list_heavy_nodes(const struct builder *builder, tree_node_vector *nodes)
{
    AUTO_FREE uint32_t *index_of = NEW_ARRAY(uint32_t, builder->trie.count);
    for (size_t i = 1; i < builder->trie.count; i++) {
        const struct trie_node *from = &builder->trie.items[i];
        if (from->size < builder->cutoff)
            continue;
        uint32_t parent = from->parent && nodes->count ? index_of[from->parent] : NO_ID;
        struct tree_node node = {
            .key = extend_hash(parent == NO_ID ? 0 : nodes->items[parent].key,
                               builder->view->nodes.items[from->node].key),
            .node = from->node,
            .parent = parent,
            .frame_count = 1,
            .is_recursive = from->is_recursive,
            .cost = from->cost,
            .width = from->size,
            .base_cum = from->base_cum,
            .variance = from->variance,
        };
        index_of[i] = (uint32_t)nodes->count;
        vector_push(nodes, node);
    }
}

static void trim_into_tree(struct call_tree *tree, const struct builder *builder)
{
    AUTO_VECTOR tree_node_vector nodes = {0};
    list_heavy_nodes(builder, &nodes);
    AUTO_VECTOR id_vector kept = {0};
    for (uint32_t i = 0; i < nodes.count; i++)
        vector_push(&kept, i);
    tree->is_cut_by_count = kept.count > builder->settings->most_nodes;
    if (tree->is_cut_by_count) {
        vector_sort_with(&kept, compare_widest_first, nodes.items);
        kept.count = builder->settings->most_nodes;
    }
    tree->is_cut = builder->is_cut || kept.count + 1 < builder->trie.count;
    call_tree_arrange(tree, &nodes, &kept);
}

static void builder_deinit(struct builder *builder)
{
    free(builder->node_sizes);
    free(builder->sketch);
    key_pool_deinit(&builder->edges);
    vector_deinit(&builder->trie);
    vector_deinit(&builder->stack);
    vector_deinit(&builder->path);
}

struct error *call_tree_init(struct call_tree *tree, const struct view *view,
                             const struct tree_settings *settings)
{
    *tree = (struct call_tree){0};
    CLEANUP(builder_deinit) struct builder builder = {view, settings};
    TRY(build_trie(&builder));
    tree->cutoff = builder.cutoff;
    tree->width = builder.trie.items[0].size;
    trim_into_tree(tree, &builder);
    return NULL;
}

void call_tree_deinit(struct call_tree *tree)
{
    vector_deinit(&tree->nodes);
}

void graph_init_from_tree(struct graph *graph, const struct view *view,
                          const struct call_tree *tree)
{
    *graph = (struct graph){.view = view, .cum_source = view_cum_source(view)};
    vector_foreach (node, &tree->nodes) {
        struct edge edge = {node->parent, (uint32_t)graph->nodes.count, node->cost.cum,
                            .is_ever_called = node->cost.is_ever_called};
        vector_push(&graph->nodes, (struct graph_node){node->node, node->cost});
        if (node->parent != NO_ID)
            vector_push(&graph->edges, edge);
    }
}
