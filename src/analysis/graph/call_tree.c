#include "analysis/graph/call_tree.h"

#include "base/interrupt.h"
#include "base/memory.h"

enum { LONGEST_FOLDED_CYCLE = 8, TWIGS_BEFORE_SIFTING = 1 << 18, SIEVE_CELLS = 1 << 21 };

/* A branch while the tree grows. Twig 0 is above the roots. */
struct twig {
    struct branch branch; /* its parent is a twig */
    int64_t size;         /* of all its samples, whatever their sign */
    uint32_t last_child;  /* that a sample went to: the next one often does too */
};

struct fork {
    uint32_t parent;
    uint32_t node;
};

struct entry {
    uint32_t node;
    bool is_inlined;
    bool is_folded;
};

struct grower {
    const struct view *view;
    const struct tree_settings *settings;
    struct cost *node_sizes;
    /* By a hash of the nodes from a root to a branch: no less than that branch's size.
     * NULL until the tree turns out to have very many light branches. */
    int64_t *sieve;
    int64_t cutoff;
    bool is_cut;
    KEY_POOL(struct fork) forks;
    VECTOR(struct twig) twigs;
    id_vector path;
    VECTOR(struct entry) entries;
};

static size_t length_of_repeat(const struct entry *entries, size_t count)
{
    for (size_t length = 1; length <= MIN(count / 2, LONGEST_FOLDED_CYCLE); length++) {
        size_t same = 0;
        while (same < length &&
               entries[count - 1 - same].node == entries[count - 1 - same - length].node)
            same++;
        if (same == length)
            return length;
    }
    return 0;
}

/* Returns whether the path is whole: it ends early at a function too light to be shown. */
static bool list_entries(struct grower *grower)
{
    const id_vector *path = &grower->path;
    grower->entries.count = 0;
    vector_reserve(&grower->entries, path->count);
    for (size_t i = 0; i < path->count; i++) {
        size_t index = grower->settings->from_leaves ? i : path->count - 1 - i;
        struct step step = grower->view->steps.items[path->items[index]];
        if (grower->node_sizes[step.node].cum < grower->cutoff)
            return false;
        struct entry *entries = grower->entries.items;
        entries[grower->entries.count++] = (struct entry){step.node, step.flags & STEP_INLINED};
        size_t repeat = grower->settings->folds_recursion
                            ? length_of_repeat(entries, grower->entries.count)
                            : 0;
        grower->entries.count -= repeat;
        if (repeat)
            entries[grower->entries.count - repeat].is_folded = true;
    }
    return true;
}

static int64_t *next_cell(const struct grower *grower, uint64_t *hash, uint32_t node)
{
    *hash = (*hash + node + 1) * FIBONACCI_MULTIPLIER;
    *hash ^= *hash >> 32;
    return &grower->sieve[*hash % SIEVE_CELLS];
}

static void fill_sieve(struct grower *grower)
{
    const struct view *view = grower->view;
    grower->sieve = NEW_ARRAY(int64_t, SIEVE_CELLS);
    for (size_t i = 0; i < view->samples.count && !interrupt_pending(); i++) {
        view_path(view, &view->samples.items[i], &grower->path);
        list_entries(grower);
        uint64_t hash = 0;
        vector_foreach (entry, &grower->entries) {
            int64_t *cell = next_cell(grower, &hash, entry->node);
            *cell += MIN(llabs(view->values.items[i]), grower->cutoff - *cell);
        }
    }
}

static uint32_t child_of(struct grower *grower, uint32_t parent, uint32_t node)
{
    uint32_t child = grower->twigs.items[parent].last_child;
    if (child && grower->twigs.items[child].branch.node == node)
        return child;
    struct fork fork = {parent, node};
    child = 1 + key_pool_intern(&grower->forks, &fork);
    if (child == grower->twigs.count)
        vector_push(&grower->twigs, (struct twig){.branch = {.node = node, .parent = parent}});
    return grower->twigs.items[parent].last_child = child;
}

static void add_sample(struct grower *grower, const struct view_sample *sample, int64_t value)
{
    view_path(grower->view, sample, &grower->path);
    bool is_whole = list_entries(grower);
    grower->is_cut |= !is_whole;
    int64_t width = sample->is_base ? 0 : llabs(value);
    grower->twigs.items[0].branch.width += width;
    uint32_t current = 0;
    uint64_t hash = 0;
    vector_foreach (entry, &grower->entries) {
        if (grower->sieve && *next_cell(grower, &hash, entry->node) < grower->cutoff) {
            grower->is_cut = true;
            return;
        }
        bool is_leaf = grower->settings->from_leaves
                           ? current == 0
                           : is_whole && entry == &vector_last(&grower->entries);
        current = child_of(grower, current, entry->node);
        struct twig *twig = &grower->twigs.items[current];
        twig->size += llabs(value);
        twig->branch.width += width;
        twig->branch.is_folded |= entry->is_folded;
        twig->branch.cost.cum += value;
        twig->branch.cost.flat += is_leaf ? value : 0;
        twig->branch.cost.is_ever_inlined |= entry->is_inlined;
        twig->branch.cost.is_ever_called |= !entry->is_inlined;
    }
}

static struct error *grow(struct grower *grower)
{
    const struct view *view = grower->view;
    AUTO_VECTOR value_vector sizes = {0};
    int64_t all = 0;
    vector_foreach (value, &view->values) {
        vector_push(&sizes, llabs(*value));
        all += llabs(*value);
    }
    grower->cutoff = (int64_t)((long double)all * MIN(grower->settings->least_fraction, 1));
    TRY(tally(view, &sizes, &grower->node_sizes));
    vector_push(&grower->twigs, (struct twig){.branch.node = NO_ID});
    for (size_t i = 0; i < view->samples.count && !interrupt_pending(); i++) {
        if (grower->twigs.count > TWIGS_BEFORE_SIFTING && grower->cutoff && !grower->sieve)
            fill_sieve(grower);
        add_sample(grower, &view->samples.items[i], view->values.items[i]);
    }
    return interrupt_check();
}

/* A parent is never lighter than its child, and is always older. */
static int compare_heaviest_first(const void *first, const void *second, void *context)
{
    const struct twig *twigs = ((const struct grower *)context)->twigs.items;
    uint32_t a = *(const uint32_t *)first;
    uint32_t b = *(const uint32_t *)second;
    return twigs[a].size != twigs[b].size ? COMPARE(twigs[b].size, twigs[a].size) : COMPARE(a, b);
}

struct pending {
    uint32_t twig;
    struct branch branch;
};

typedef VECTOR(struct pending) pending_vector;

static void push_children(const struct grower *grower, struct id_list children,
                          const id_vector *kept, struct branch parent, pending_vector *stack)
{
    for (size_t i = children.count; i-- > 0;) {
        uint32_t twig = kept->items[children.items[i]];
        struct branch branch = grower->twigs.items[twig].branch;
        branch.parent = parent.parent;
        branch.depth = parent.depth;
        branch.is_last = i + 1 == children.count;
        branch.is_only = children.count == 1;
        vector_push(stack, (struct pending){twig, branch});
    }
}

static void harvest(struct call_tree *tree, const struct grower *grower)
{
    AUTO_VECTOR id_vector kept = {0};
    AUTO_VECTOR id_vector parents = {0};
    for (uint32_t i = 1; i < grower->twigs.count; i++) {
        if (grower->twigs.items[i].size >= grower->cutoff)
            vector_push(&kept, i);
    }
    vector_sort_with(&kept, compare_heaviest_first, grower);
    kept.count = MIN(kept.count, grower->settings->most_branches);
    tree->is_cut = grower->is_cut || kept.count + 1 < grower->twigs.count;
    vector_foreach (twig, &kept)
        vector_push(&parents, grower->twigs.items[*twig].branch.parent);
    CLEANUP(grouping_deinit) struct grouping children;
    grouping_init(&children, grower->twigs.count, parents.items, sizeof(uint32_t), parents.count);

    AUTO_VECTOR pending_vector stack = {0};
    push_children(grower, grouping_items(&children, 0), &kept, (struct branch){.parent = NO_ID},
                  &stack);
    while (stack.count) {
        struct pending next = stack.items[--stack.count];
        struct branch above = {.parent = (uint32_t)tree->branches.count,
                               .depth = next.branch.depth + 1};
        vector_push(&tree->branches, next.branch);
        tree->height = MAX(tree->height, above.depth);
        push_children(grower, grouping_items(&children, next.twig), &kept, above, &stack);
    }
}

static void grower_deinit(struct grower *grower)
{
    free(grower->node_sizes);
    free(grower->sieve);
    key_pool_deinit(&grower->forks);
    vector_deinit(&grower->twigs);
    vector_deinit(&grower->path);
    vector_deinit(&grower->entries);
}

struct error *call_tree_init(struct call_tree *tree, const struct view *view,
                             const struct tree_settings *settings)
{
    *tree = (struct call_tree){0};
    if (view->settings.mean)
        return error_create(ERROR_FAILED, "means do not add up, as a tree needs; set mean=off");
    CLEANUP(grower_deinit) struct grower grower = {view, settings};
    TRY(grow(&grower));
    tree->cutoff = grower.cutoff;
    tree->width = grower.twigs.items[0].branch.width;
    harvest(tree, &grower);
    return NULL;
}

void call_tree_deinit(struct call_tree *tree)
{
    vector_deinit(&tree->branches);
}

void graph_init_from_tree(struct graph *graph, const struct view *view,
                          const struct call_tree *tree)
{
    *graph = (struct graph){.view = view, .cum_source = view_cum_source(view)};
    vector_foreach (branch, &tree->branches) {
        struct edge edge = {branch->parent, (uint32_t)graph->vertices.count, branch->cost.cum,
                            .is_ever_called = branch->cost.is_ever_called};
        vector_push(&graph->vertices, (struct vertex){branch->node, branch->cost});
        if (branch->parent != NO_ID)
            vector_push(&graph->edges, edge);
    }
}
