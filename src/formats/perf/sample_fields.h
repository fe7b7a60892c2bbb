/* The fields of a sample record, and the few of them with which the kernel's other records end. */
#pragma once

#include "formats/perf/events.h"

#define NO_PID UINT32_MAX
#define NO_CPU UINT32_MAX

/* Which event a record belongs to, and when and where it happened. */
struct origin {
    const struct event *event; /* good until the next event is added */
    uint64_t time;             /* 0 if unknown */
    uint32_t pid;              /* NO_PID if unknown, as is the tid */
    uint32_t tid;
    uint32_t cpu; /* or NO_CPU */
    uint64_t id;  /* of the event on one processor or thread; 0 if there is only one event */
};

/* What a sample lacks is zero or empty. The slices point into the record. */
struct sample_fields {
    struct origin origin;
    bool big_endian;
    unsigned mode; /* the processor's mode, such as PERF_RECORD_MISC_KERNEL */
    uint64_t ip;
    uint64_t period;
    struct slice counters; /* for sample_take_counter */
    struct slice chain;    /* 64-bit addresses and context markers */
    struct slice branches; /* three words each: from, to, flags */
    uint64_t register_abi;
    struct slice registers;
    struct slice stack;
    bool stack_stops_early; /* the kernel copied less than there was room for */
};

/* Reads the event, time and thread of any record that the kernel wrote. Fails if the record is too
 * short, or is a sample of no known event. */
MUST_CHECK struct error *record_origin(const struct events *events, const struct record *record,
                                       struct origin *origin);

MUST_CHECK struct error *sample_fields_read(const struct events *events,
                                            const struct record *record,
                                            struct sample_fields *sample);

/* Takes the next of the counter values that were read along with the sample. */
bool sample_take_counter(struct sample_fields *sample, uint64_t *id, uint64_t *value);
