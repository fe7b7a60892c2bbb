/* gprof's way to get costs from call counts: a function's cum is shared among its callers in
 * proportion to their calls, and a cycle counts as one function. */
#pragma once

#include "base/adjacency.h"

/* `links` go from caller to callee, and `calls` has a count for each. `cums` is by node: it holds
 * each node's flat on entry, and its cum on return. Fills `values`, which must start zeroed, with
 * the cost under each link; that stays 0 within a cycle. Returns whether there is a cycle of two
 * nodes or more. */
bool share_costs_by_calls(const link_vector *links, const value_vector *calls, value_vector *cums,
                          int64_t *values);
