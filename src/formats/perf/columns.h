/* Makes the events that perf recorded the sample types of the input. */
#pragma once

#include "formats/perf/merger.h"
#include "formats/perf/metadata.h"

/* Moves the merger's columns into the input, leaving out those without samples, and sets
 * facts.stacks and facts.depth_limit. */
MUST_CHECK struct error *columns_publish(struct merger *merger, const struct metadata *metadata);
