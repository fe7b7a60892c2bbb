/* The events that a perf.data file recorded, and the ids by which its records refer to them. */
#pragma once

#include "formats/perf/record.h"
#include "profile/input.h"

/* The numbers of the bit-fields of perf_event_attr. */
enum event_flag {
    EVENT_INHERIT = 1,
    EVENT_EXCLUDE_USER = 4,
    EVENT_EXCLUDE_KERNEL = 5,
    EVENT_EXCLUDE_HYPERVISOR = 6,
    EVENT_PRECISE_IP = 15, /* two bits */
    EVENT_SAMPLE_ID_ALL = 18,
    EVENT_EXCLUDE_HOST = 19,
    EVENT_EXCLUDE_GUEST = 20,
    EVENT_EXCLUDE_USER_CHAIN = 22,
};

struct event {
    uint32_t type;
    uint64_t config;
    uint64_t sample_period;
    uint64_t sample_type;
    uint64_t read_format;
    uint64_t flags;
    unsigned precision;
    uint64_t branch_sample_type;
    uint64_t user_register_mask;
    uint16_t max_stack;

    uint32_t name; /* a string; empty unless the file gives one */
};

/* A zeroed one is empty and ready. */
struct events {
    VECTOR(struct event) list;
    KEY_POOL(uint64_t) ids;
    id_vector event_of_id; /* parallel to `ids` */
};

static inline bool event_has(const struct event *event, enum event_flag flag)
{
    return event->flags >> flag & 1;
}

/* Takes a perf_event_attr of whatever size it states, and appends its event. */
void events_read_attr(struct events *events, struct byte_reader *reader);

/* Gives these 64-bit ids to the last event. */
void events_add_ids(struct events *events, struct byte_reader ids);

/* NULL if no event has the id. Id 0, which perf gives to what it makes up, means the first. */
struct event *events_find(const struct events *events, uint64_t id);

void events_deinit(struct events *events);

/* Whether the event counts nanoseconds. */
bool event_is_clock(const struct event *event);

/* Adds the name that perf makes up for an event that has none. */
void event_describe(const struct event *event, struct buffer *name);
