/* A view's inputs against its base, node by node. */
#pragma once

#include "analysis/graph/ranking.h"

enum significance { CHANGE_IS_NOISE, CHANGE_IS_SIGNIFICANT, CHANGE_CANNOT_BE_JUDGED };

struct change {
    int64_t before;
    int64_t after;
    enum significance significance;
};

/* A row is usually one node. Where a lambda or the like has another number in each build, the row
 * joins them: `node` is then the first of them, and `name` has no number. */
struct comparison_row {
    uint32_t node;
    const char *name;
    struct change flat;
    struct change cum;
};

/* A zeroed one is empty. */
struct comparison {
    VECTOR(struct comparison_row) rows; /* the greatest change first */
    struct arena names;
};

/* The view needs VIEW_COMPARISON. The comparison must start zeroed, and be deinitialised even if
 * this fails. */
MUST_CHECK struct error *comparison_init(struct comparison *comparison, const struct view *view,
                                         enum sort_order order);
void comparison_deinit(struct comparison *comparison);

static inline int64_t change_amount(struct change change)
{
    return change.after - change.before;
}
