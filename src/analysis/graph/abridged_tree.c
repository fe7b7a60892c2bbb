#include "analysis/graph/abridged_tree.h"

#include "base/memory.h"

/* A run ends where this share of its cost has stayed behind or gone elsewhere. */
#define MOST_LOSS_IN_RUN 0.03

/* The user's own names are worth a row each, unless there are many. */
enum { SHORTEST_LIBRARY_RUN = 2, SHORTEST_OWN_RUN = 4 };

struct abridger {
    const struct call_tree *whole;
    const struct view *view;
    tree_node_vector rows; /* each comes after its parent */
    int64_t *interests;    /* by row: its width, less any discount */
};

static const struct node *function_at(const struct abridger *abridger, size_t index)
{
    return &abridger->view->nodes.items[abridger->whole->nodes.items[index].node];
}

/* Whether node `index` belongs to the run that starts at `first`. A node's heaviest child follows
 * it in the tree. */
static bool passes_cost_on(const struct abridger *abridger, size_t first, size_t index)
{
    const struct tree_node *nodes = abridger->whole->nodes.items;
    if (nodes[index].end == index + 1 || function_at(abridger, index)->frame == NO_ID)
        return false;
    int64_t most_loss = (int64_t)((double)nodes[first].width * MOST_LOSS_IN_RUN);
    bool is_own = function_at(abridger, index)->is_own;
    /* The function that calls a library is the one to change, so it keeps its row. */
    return is_own == function_at(abridger, first)->is_own &&
           (!is_own || function_at(abridger, index + 1)->is_own) &&
           nodes[first].width - nodes[index + 1].width <= most_loss &&
           llabs(nodes[index].cost.flat) <= most_loss;
}

static uint32_t length_of_run(const struct abridger *abridger, size_t first)
{
    uint32_t length = 0;
    while (passes_cost_on(abridger, first, first + length))
        length++;
    uint32_t shortest =
        function_at(abridger, first)->is_own ? SHORTEST_OWN_RUN : SHORTEST_LIBRARY_RUN;
    return length >= shortest ? length : 1;
}

/* What any frame of a run calls on the side becomes a child of the run's row. */
static void make_rows(struct abridger *abridger, bool folds_runs)
{
    const tree_node_vector *nodes = &abridger->whole->nodes;
    AUTO_FREE uint32_t *row_of = NEW_ARRAY(uint32_t, nodes->count);
    for (size_t next = 0; next < nodes->count;) {
        struct tree_node row = nodes->items[next];
        row.parent = row.parent == NO_ID ? NO_ID : row_of[row.parent];
        row.first_frame = (uint32_t)next;
        row.frame_count = folds_runs ? length_of_run(abridger, next) : 1;
        row.cost.flat = 0;
        for (; next < row.first_frame + row.frame_count; next++) {
            row_of[next] = (uint32_t)abridger->rows.count;
            row.cost.flat += nodes->items[next].cost.flat;
            row.is_recursive |= nodes->items[next].is_recursive;
        }
        vector_push(&abridger->rows, row);
    }
}

/* Only branches that hold no own code get a discount, and none if the tree has no own code. */
static void weigh_rows(struct abridger *abridger, bool discounts_libraries)
{
    const struct tree_node *rows = abridger->rows.items;
    size_t count = abridger->rows.count;
    AUTO_FREE bool *leads_to_own = NEW_ARRAY(bool, count);
    bool has_own = false;
    for (size_t i = count; i-- > 0;) {
        const struct node *function = &abridger->view->nodes.items[rows[i].node];
        has_own |= function->is_own;
        leads_to_own[i] |= function->is_own || function->frame == NO_ID;
        if (rows[i].parent != NO_ID)
            leads_to_own[rows[i].parent] |= leads_to_own[i];
    }
    abridger->interests = NEW_ARRAY(int64_t, count);
    for (size_t i = 0; i < count; i++) {
        bool is_inside = rows[i].parent != NO_ID && !leads_to_own[rows[i].parent];
        abridger->interests[i] = rows[i].width;
        if (discounts_libraries && has_own && !leads_to_own[i])
            abridger->interests[i] /= is_inside ? LIBRARY_INSIDE_DISCOUNT : LIBRARY_CALL_DISCOUNT;
    }
}

/* No row has more interest than its parent, so cutting the sorted list anywhere leaves a tree. */
static int compare_interests(const void *first, const void *second, void *context)
{
    const int64_t *interests = context;
    uint32_t a = *(const uint32_t *)first;
    uint32_t b = *(const uint32_t *)second;
    return interests[a] != interests[b] ? COMPARE(interests[b], interests[a]) : COMPARE(a, b);
}

static size_t count_rows_that_fit(const struct abridger *abridger, const id_vector *rows,
                                  const struct abridgement *abridgement)
{
    size_t used = 0;
    for (size_t i = 0; i < rows->count; i++) {
        bool is_root = abridger->rows.items[rows->items[i]].parent == NO_ID;
        used += is_root && abridgement->counts_roots_twice ? 2 : 1;
        if (used > abridgement->most_nodes)
            return i;
    }
    return rows->count;
}

bool call_tree_abridge(struct call_tree *abridged, const struct call_tree *whole,
                       const struct view *view, const struct abridgement *abridgement)
{
    struct abridger abridger = {whole, view};
    make_rows(&abridger, abridgement->folds_runs);
    weigh_rows(&abridger, abridgement->discounts_libraries);

    AUTO_VECTOR id_vector kept = {0};
    for (uint32_t i = 0; i < abridger.rows.count; i++) {
        if (!abridgement->cuts_libraries || abridger.interests[i] >= whole->cutoff)
            vector_push(&kept, i);
    }
    bool has_cut_libraries = kept.count < abridger.rows.count;
    vector_sort_with(&kept, compare_interests, abridger.interests);
    size_t wanted_count = kept.count;
    kept.count = count_rows_that_fit(&abridger, &kept, abridgement);

    *abridged = (struct call_tree){
        .width = whole->width,
        .cutoff = whole->cutoff,
        .is_cut = whole->is_cut || kept.count < abridger.rows.count,
        .is_cut_by_count = kept.count < wanted_count,
    };
    call_tree_arrange(abridged, &abridger.rows, &kept);
    vector_deinit(&abridger.rows);
    free(abridger.interests);
    return has_cut_libraries;
}
