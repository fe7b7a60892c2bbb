/* From the addresses of a sample to the locations of a stack. */
#pragma once

#include "formats/perf/machine.h"
#include "formats/perf/sample_fields.h"

struct call_chain {
    struct machine *machine;
    struct process *process;    /* whose user addresses these are */
    id_vector frames;           /* locations, leaf first */
    bool is_deferred;           /* the user part will follow in a record of its own */
    uint64_t cookie;            /* by which that record is known */
    struct known_address *memo; /* of recent look-ups */
    unsigned memo_shift;
};

void call_chain_init(struct call_chain *chain, struct machine *machine);
void call_chain_deinit(struct call_chain *chain);

/* Says that a record will soon be read. */
void call_chain_prefetch(const struct call_chain *chain, const struct record *record);

/* Where the user part of an event's stacks comes from. */
enum stack_source event_stack_source(const struct event *event);

/* Makes `frames` the sample's stack, but for what is left to be unwound from a copy. */
void call_chain_read(struct call_chain *chain, const struct sample_fields *sample, unsigned mode);

/* Appends the user part of a chain. */
void call_chain_add_user_part(struct call_chain *chain, struct byte_reader addresses);
