/* What flame graphs in text and in SVG have in common. Each node of the call tree is a bar. */
#pragma once

#include "render/palette.h"
#include "render/text_parts.h"
#include "report/call_tree.h"

enum { FLAME_SHORTEST_LABEL = 3 }; /* in characters */

/* By node of the tree: where its bar starts, in the unit of tree_node.width. The caller frees the
 * result. */
int64_t *flame_left_edges(const struct call_tree *tree);

/* The report's header lines, and how to read a comparison. */
void flame_list_header(const struct report *report, name_vector *lines);

struct color flame_color(const struct call_tree_report *flame, const struct tree_node *bar);

/* A bar's percentage or, against a base, its change. */
struct amount_text flame_figure(const struct report *report, const struct tree_node *bar);

/* Adds the name, and the figure if both fit in `width` columns. A name that is too wide loses its
 * scopes first, and is then cut. */
void flame_add_label(struct buffer *out, const char *name, const char *figure, size_t width);
