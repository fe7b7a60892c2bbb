/* What the flame graph and the call tree share: one tree, and the row that is selected in it. */
#pragma once

#include "browse/browser.h"

/* Makes the tree if there is none, and finds the place in it. */
MUST_CHECK struct error *tree_state_enter(struct browser *browser);

/* Selects a row, and the first of its functions. */
void tree_state_select(struct browser *browser, uint32_t row);

bool tree_row_matches(const struct browser *browser, const struct tree_node *row);

/* These are members of both tabs. */
const struct report *tree_state_report(const struct browser *browser);
void tree_state_describe(const struct browser *browser, struct pen *pen);
bool tree_state_find(struct browser *browser, bool is_next);

static inline const struct call_tree *tree_of(const struct browser *browser)
{
    return &browser->tree.rows->tree;
}
