/* What all flame graphs have in common. Each node of the call tree is a bar. */
#pragma once

#include "render/palette.h"
#include "render/text_parts.h"
#include "report/call_tree.h"

enum { FLAME_SHORTEST_LABEL = 3 }; /* in characters */

/* By node of the tree: where its bar starts, in the unit of tree_node.width. The caller frees the
 * result. */
int64_t *flame_left_edges(const struct call_tree *tree);

/* How to read the widths and colours of a comparison; NULL if there is no base. */
const char *flame_legend(const struct call_tree_report *flame);

/* The report's header lines, and the legend. */
void flame_list_header(const struct call_tree_report *flame, name_vector *lines);

struct color flame_color(const struct call_tree_report *flame, const struct tree_node *bar);

/* A bar's percentage or, against a base, its change. That is empty for noise. */
struct amount_text flame_figure(const struct report *report, const struct tree_node *bar);

/* Adds all the figures of a bar: "1.20s, 56.3%", or "2.68s to 870ms, -1.81s". */
void flame_describe_cost(struct buffer *out, const struct report *report,
                         const struct tree_node *bar);

/* Adds the bar's name, how many frames it holds, and its figure, as far as they fit in `width`
 * columns. */
void flame_add_label(struct buffer *out, const struct call_tree_report *flame,
                     const struct tree_node *bar, size_t width);
