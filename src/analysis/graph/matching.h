/* The vertices that a command's pattern asks about. */
#pragma once

#include "analysis/graph/ranking.h"

/* Those that have something to show, in order. Fails, with the nearest names, if there is none. */
MUST_CHECK struct error *find_matching_vertices(const struct graph *graph, const char *pattern,
                                                enum sort_order order, id_vector *vertices);
