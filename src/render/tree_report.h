/* A call tree as indented text, or as JSON. */
#pragma once

#include "analysis/graph/call_tree.h"
#include "render/summary.h"

void write_call_tree(struct output *output, const struct view *view, const struct call_tree *tree,
                     const struct amounts *amounts);

/* The rows are depth first, and each gives its depth, so that no tree is too deep to parse. */
void put_call_tree(json_t *report, const struct view *view, const struct call_tree *tree,
                   const struct amounts *amounts);
