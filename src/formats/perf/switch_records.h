/* Collects context switches from perf's records, with the times at which some may be missing. */
#pragma once

#include "formats/perf/losses.h"
#include "formats/perf/machine.h"
#include "formats/perf/sample_fields.h"
#include "formats/perf/switches.h"

/* Records that agree in this went through the same ring buffer. */
struct ring_key {
    uint64_t id;
    uint64_t cpu;
};

/* A zeroed one is empty and ready. */
struct switch_records {
    struct switches switches;
    KEY_POOL(struct ring_key) rings;
    value_vector last_times; /* by ring: of its latest record */
    bool is_cpu_wide;
};

/* To be called with each record as it comes, in the order of its ring buffer. */
void switch_records_watch(struct switch_records *records, const struct record *record,
                          const struct origin *origin);

/* Takes a SWITCH, SWITCH_CPU_WIDE or EXIT record, when the machine has reached its time. */
MUST_CHECK struct error *switch_records_add(struct switch_records *records, struct machine *machine,
                                            const struct record *record);

/* Says how far the switches can be trusted, once all records have been read. */
void switch_records_finish(struct switch_records *records, const struct metadata *metadata,
                           const struct losses *losses);

void switch_records_deinit(struct switch_records *records);
