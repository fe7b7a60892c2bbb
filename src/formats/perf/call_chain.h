/* Turns the addresses of a sample into the locations of its stack. */
#pragma once

#include "formats/perf/machine.h"
#include "formats/perf/sample_fields.h"

struct call_chain {
    struct machine *machine;
    struct process *process;     /* whose user addresses these are */
    id_vector locations;         /* leaf first */
    bool is_deferred;            /* the user part will follow in a record of its own */
    uint64_t cookie;             /* by which that record is known */
    struct known_address *cache; /* of recent look-ups */
    unsigned cache_shift;
};

/* `expected_bytes` of records only size the cache. */
void call_chain_init(struct call_chain *chain, struct machine *machine, size_t expected_bytes);
void call_chain_deinit(struct call_chain *chain);

/* Says that a record will soon be read. */
void call_chain_prefetch(const struct call_chain *chain, const struct record *record);

/* Where the user part of an event's stacks comes from. */
enum stack_source event_stack_source(const struct event *event);

/* Makes `locations` the sample's stack, but for what is left to be unwound from a copy. */
void call_chain_read(struct call_chain *chain, const struct sample_fields *sample);

/* Appends the user part of a call chain. If the sampled instruction is in user code, and so is
 * there already, it stays: it may be more precise than the chain's first address. */
void call_chain_add_user_part(struct call_chain *chain, struct byte_reader addresses,
                              bool has_user_leaf);
