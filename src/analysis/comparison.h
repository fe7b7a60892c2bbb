/* A view's inputs against its base, node by node. */
#pragma once

#include "analysis/graph/ranking.h"

enum significance { CHANGE_IS_NOISE, CHANGE_IS_SIGNIFICANT, CHANGE_CANNOT_BE_JUDGED };

struct change {
    int64_t before;
    int64_t after;
    enum significance significance;
};

struct comparison_row {
    uint32_t node;
    struct change flat;
    struct change cum;
};

typedef VECTOR(struct comparison_row) comparison;

/* A row for each node that either side has, with the greatest change first. */
MUST_CHECK struct error *compare_with_base(const struct view *view, enum sort_order order,
                                           comparison *rows);

static inline int64_t change_amount(struct change change)
{
    return change.after - change.before;
}
