/* The events of a perf.data file as the sample types of an input. */
#pragma once

#include "formats/format.h"
#include "formats/perf/events.h"

/* Moves the columns, one for each event, into the input, leaving out those without samples, and
 * states how the stacks were made. */
MUST_CHECK struct error *columns_publish(struct reading *reading, const struct events *events,
                                         struct column *columns, size_t deepest_stack);
