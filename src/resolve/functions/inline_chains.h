/* Debug information for many locations at once, one binary to a thread. */
#pragma once

#include "resolve/locations/locations.h"
#include "symbolize/binary.h"

/* Fills chains[location] for the first `count` locations, as far as they are `wanted` and lie in a
 * binary. Fails only when interrupted. */
MUST_CHECK struct error *read_inline_chains(const struct locations *locations, size_t count,
                                            const bool *wanted, enum source_detail detail,
                                            struct inline_chain *chains);
