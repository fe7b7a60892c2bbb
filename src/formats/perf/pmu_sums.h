/* On a processor with several kinds of cores, perf records `cycles` as one event for each kind:
 * cpu_core/cycles/ and cpu_atom/cycles/. The user asked for one event, which is their sum. */
#pragma once

#include "profile/builder.h"

/* Appends a column for each set of the input's columns whose events differ only in their PMU. If
 * the default column is in such a set, the sum becomes the default. */
MUST_CHECK struct error *add_pmu_sums(struct recording_builder *builder);

/* Appends a column for an event. Sample types are matched by name, so if another column has this
 * name already, the new one gets its column number as a suffix: "cycles#2". */
MUST_CHECK struct error *add_event_column(struct recording_builder *builder, const char *name,
                                          const char *unit, size_t *index);
