#include "analysis/graph/call_tree.h"

#include "base/interrupt.h"
#include "base/memory.h"

enum { LONGEST_FOLDED_CYCLE = 8, NODES_BEFORE_SKETCH = 1 << 18, SKETCH_CELLS = 1 << 21 };

/* A node of the tree before it is trimmed. Node 0 is the parent of all roots. */
struct trie_node {
    uint32_t node; /* an index into the view's nodes */
    uint32_t parent;
    uint32_t last_child; /* a cache: the child that was looked up last, or 0 */
    bool is_folded;
    struct cost cost;
    int64_t width; /* `size` without the samples of the base */
    int64_t size;  /* the sum of the absolute values of its samples */
};

struct trie_edge {
    uint32_t parent;
    uint32_t node;
};

/* One frame on a sample's way down the tree. */
struct path_entry {
    uint32_t node;
    bool is_inlined;
    bool is_folded;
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
            path[builder->path.count - repeat].is_folded = true;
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

static void add_sample(struct builder *builder, const struct view_sample *sample, int64_t value)
{
    bool is_whole = find_path(builder, sample);
    builder->is_cut |= !is_whole;
    int64_t width = sample->is_base ? 0 : llabs(value);
    builder->trie.items[0].width += width;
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
        node->width += width;
        node->is_folded |= entry->is_folded;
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
        add_sample(builder, &view->samples.items[i], view->values.items[i]);
    }
    return interrupt_check();
}

/* Sorts by `size`, then by index. A parent's size is at least its child's and its index is lower,
 * so it comes first. Cutting the sorted list anywhere therefore leaves a tree. */
static int compare_heaviest_first(const void *first, const void *second, void *context)
{
    const struct trie_node *trie = context;
    uint32_t a = *(const uint32_t *)first;
    uint32_t b = *(const uint32_t *)second;
    return trie[a].size != trie[b].size ? COMPARE(trie[b].size, trie[a].size) : COMPARE(a, b);
}

/* A depth-first walk over the nodes that trimming keeps. */
struct walk {
    const struct builder *builder;
    struct call_tree *tree;
    id_vector kept;           /* nodes of the trie, heaviest first */
    struct grouping children; /* indexes into `kept`, by parent */

    /* Parallel stacks of the nodes still to visit: the index in the trie, and the node to add. */
    id_vector waiting_ids;
    tree_node_vector waiting;
};

/* Pushes the kept children of trie node `id`. `parent` is that node's index in the tree, or NO_ID
 * for trie node 0, which is not in the tree. */
static void push_children(struct walk *walk, uint32_t id, uint32_t parent)
{
    const struct tree_node *above = parent == NO_ID ? NULL : &walk->tree->nodes.items[parent];
    struct id_list children = grouping_items(&walk->children, id);
    for (size_t i = children.count; i-- > 0;) {
        uint32_t child = walk->kept.items[children.items[i]];
        const struct trie_node *from = &walk->builder->trie.items[child];
        uint64_t key = walk->builder->view->nodes.items[from->node].key;
        struct tree_node node = {
            .key = extend_hash(above ? above->key : 0, key),
            .node = from->node,
            .depth = above ? above->depth + 1 : 0,
            .parent = parent,
            .is_last = i + 1 == children.count,
            .is_only = children.count == 1,
            .is_folded = from->is_folded,
            .cost = from->cost,
            .width = from->width,
        };
        vector_push(&walk->waiting_ids, child);
        vector_push(&walk->waiting, node);
    }
}

static void choose_kept_nodes(struct walk *walk)
{
    const struct builder *builder = walk->builder;
    for (uint32_t i = 1; i < builder->trie.count; i++) {
        if (builder->trie.items[i].size >= builder->cutoff)
            vector_push(&walk->kept, i);
    }
    vector_sort_with(&walk->kept, compare_heaviest_first, builder->trie.items);
    walk->kept.count = MIN(walk->kept.count, builder->settings->most_nodes);
    AUTO_VECTOR id_vector parents = {0};
    vector_foreach (id, &walk->kept)
        vector_push(&parents, builder->trie.items[*id].parent);
    grouping_init(&walk->children, builder->trie.count, parents.items, sizeof(uint32_t),
                  parents.count);
}

static void trim_into_tree(struct call_tree *tree, const struct builder *builder)
{
    struct walk walk = {.builder = builder, .tree = tree};
    choose_kept_nodes(&walk);
    tree->is_cut = builder->is_cut || walk.kept.count + 1 < builder->trie.count;
    push_children(&walk, 0, NO_ID);
    while (walk.waiting.count) {
        struct tree_node node = walk.waiting.items[--walk.waiting.count];
        uint32_t id = walk.waiting_ids.items[--walk.waiting_ids.count];
        vector_push(&tree->nodes, node);
        tree->height = MAX(tree->height, node.depth + 1);
        push_children(&walk, id, (uint32_t)tree->nodes.count - 1);
    }
    vector_deinit(&walk.kept);
    grouping_deinit(&walk.children);
    vector_deinit(&walk.waiting_ids);
    vector_deinit(&walk.waiting);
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
    tree->width = builder.trie.items[0].width;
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
