/* The nodes that a command's pattern asks about. */
#pragma once

#include "analysis/graph/ranking.h"

/* Lists, in order, those that have anything to show. Fails if there is none, and then suggests the
 * nearest names. */
MUST_CHECK struct error *find_matching_nodes(const struct graph *graph, const char *pattern,
                                             enum sort_order order, id_vector *nodes);
