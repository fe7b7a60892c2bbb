/* Debug information for many locations at once, one binary to a thread. */
#pragma once

#include "resolve/locations/locations.h"
#include "symbolize/binary.h"

/* Fills chains[location] for each of the first `count` locations that is `wanted` and lies in a
 * binary. If `wanted` is NULL, all are. Fails only when interrupted. */
MUST_CHECK struct error *read_inline_chains(const struct locations *locations, size_t count,
                                            const bool *wanted, enum source_detail detail,
                                            struct inline_chain *chains);
