/* The nodes that a command's pattern asks about. */
#pragma once

#include "analysis/graph/ranking.h"

/* Lists the nodes that match `pattern` and have anything to show, sorted by `order`. Fails if there
 * is none; if no name matches at all, the error suggests the nearest names. */
MUST_CHECK struct error *find_matching_nodes(const struct graph *graph, const char *pattern,
                                             enum sort_order order, id_vector *nodes);
