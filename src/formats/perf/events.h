/* The events that perf recorded, and the ids by which records refer to them. */
#pragma once

#include "base/buffer.h"
#include "formats/perf/record.h"
#include "profile/recording.h"

#define OFF_CPU_EVENT_NAME "offcpu-time"

/* Converts perf's time stamp for the sample log; NO_TIME if it is not a real one. When it ends,
 * `perf record --off-cpu` writes the sums of short waits as samples with made-up times just below
 * 2^64. */
static inline int64_t time_for_log(uint64_t time)
{
    return time <= INT64_MAX ? (int64_t)time : NO_TIME;
}

/* The bit positions of the flags in perf_event_attr. */
enum event_flag {
    EVENT_INHERIT = 1,
    EVENT_EXCLUDE_USER = 4,
    EVENT_EXCLUDE_KERNEL = 5,
    EVENT_EXCLUDE_HYPERVISOR = 6,
    EVENT_FREQUENCY = 10,
    EVENT_PRECISE_IP = 15, /* two bits */
    EVENT_SAMPLE_ID_ALL = 18,
    EVENT_EXCLUDE_HOST = 19,
    EVENT_EXCLUDE_GUEST = 20,
    EVENT_EXCLUDE_USER_CHAIN = 22,
    EVENT_CONTEXT_SWITCH = 26,
};

struct event {
    uint32_t type;
    uint64_t config;
    uint64_t sample_period; /* with EVENT_FREQUENCY, the samples per second instead */
    uint64_t sample_type;
    uint64_t read_format;
    uint64_t flags;
    unsigned precision;
    uint64_t branch_sample_type;
    uint64_t user_register_mask;
    uint16_t max_stack;
    size_t id_count;

    uint32_t name;   /* a string; empty unless the file gives one */
    bool is_off_cpu; /* it is the event of `perf record --off-cpu` */
};

/* A zeroed one is empty and ready. */
struct events {
    VECTOR(struct event) list;
    KEY_POOL(uint64_t) ids;
    id_vector event_of_id; /* parallel to `ids` */
    bool record_switches;  /* some event has EVENT_CONTEXT_SWITCH */
};

static inline bool event_has(const struct event *event, enum event_flag flag)
{
    return event->flags >> flag & 1;
}

/* Takes a perf_event_attr of whatever size it states, and appends its event. */
void events_read_attr(struct events *events, struct byte_reader *reader);

/* Gives these 64-bit ids to the last event. */
void events_add_ids(struct events *events, struct byte_reader ids);

/* NULL if no event has the id. Id 0 means the first event: perf puts it in the records that it
 * synthesizes. */
struct event *events_find(const struct events *events, uint64_t id);

void events_deinit(struct events *events);

/* The unit of what the event's samples weigh. */
const char *event_unit(const struct event *event);

/* What a sample weighs if it does not state its period. */
uint64_t event_default_period(const struct event *event);

/* The kernel's number for the event's PMU, or 0 if the event does not choose one. */
uint32_t event_pmu(const struct event *event);

/* Adds the name that perf makes up for an event that has none. */
void event_describe(const struct event *event, struct buffer *name);
