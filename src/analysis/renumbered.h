/* The former interface of comparisons, until its last user has moved. */
#pragma once

#include "analysis/comparison.h"

typedef VECTOR(struct comparison_row) comparison;

static inline struct error *compare_with_base(struct view *view, enum sort_order order,
                                              comparison *rows)
{
    CLEANUP(comparison_deinit) struct comparison found = {0};
    TRY(comparison_init(&found, view, order));
    vector_foreach (row, &found.rows) {
        view->nodes.items[row->node].name = arena_copy(&view->storage, slice_of(row->name));
        vector_push(rows, *row);
    }
    return NULL;
}

#define view_join_renumbered(view, rows) false
