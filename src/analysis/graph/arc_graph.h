/* The former interface to call sites, until its last user has moved. */
#pragma once

#include "analysis/graph/graph.h"

int64_t *graph_values_of_call_sites(const struct graph *graph);
