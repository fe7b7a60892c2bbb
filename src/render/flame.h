/* Flame graphs: each branch of a call tree is a bar as wide as its samples. */
#pragma once

#include "analysis/graph/call_tree.h"
#include "render/summary.h"

#define FLAME_COMPARISON_NOTE "Widths are of the new profile; red grew and green shrank"

/* The narrowest bar that is worth drawing, as a share of the whole width. */
double flame_least_fraction(const struct output *output, bool is_svg);

/* With the roots at the top, to fit the output's width. */
void write_flame(struct output *output, const struct view *view, const struct call_tree *tree,
                 const struct amounts *amounts);

/* A standalone picture, with the roots at the bottom and a tooltip on each bar. */
void write_flame_svg(struct buffer *out, const struct view *view, const struct call_tree *tree,
                     const struct amounts *amounts);
