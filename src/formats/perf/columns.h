/* The events of a perf.data file as the sample types of an input. */
#pragma once

#include "formats/perf/events.h"
#include "formats/perf/ledger.h"

/* Moves the ledger's columns into the input, leaving out those without samples, and
 * states how the stacks were made. */
MUST_CHECK struct error *columns_publish(struct ledger *ledger, const struct events *events);
