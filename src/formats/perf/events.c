#include "formats/perf/events.h"

#include <inttypes.h>
#include <limits.h>

#include "profile/units.h"

static void read_flags(struct byte_reader *attr, struct event *event)
{
    /* Big-endian compilers lay bit-fields out from the top of the word. */
    enum { FLAG_BITS = 64, PRECISION_MASK = 3 };
    uint64_t word = read_u64(attr);
    for (unsigned bit = 0; bit < FLAG_BITS; bit++)
        event->flags |= (word >> (attr->big_endian ? FLAG_BITS - 1 - bit : bit) & 1) << bit;
    unsigned shift = attr->big_endian ? FLAG_BITS - 2 - EVENT_PRECISE_IP : EVENT_PRECISE_IP;
    event->precision = word >> shift & PRECISION_MASK;
}

void events_read_attr(struct events *events, struct byte_reader *reader)
{
    struct event event = {.type = read_u32(reader)};
    uint32_t size = read_u32(reader);
    if (size < PERF_ATTR_SIZE_VER0 && size != 0)
        byte_reader_fail(reader);
    /* The fields that an older attr lacks read as zeros. */
    struct byte_reader attr = byte_reader_of(
        read_bytes(reader, MAX(size, PERF_ATTR_SIZE_VER0) - sizeof event.type - sizeof size),
        reader->big_endian);
    event.config = read_u64(&attr);
    event.sample_period = read_u64(&attr);
    event.sample_type = read_u64(&attr);
    event.read_format = read_u64(&attr);
    read_flags(&attr, &event);
    read_bytes(&attr, offsetof(struct perf_event_attr, branch_sample_type) -
                          offsetof(struct perf_event_attr, wakeup_events));
    event.branch_sample_type = read_u64(&attr);
    event.user_register_mask = read_u64(&attr);
    read_bytes(&attr, offsetof(struct perf_event_attr, sample_max_stack) -
                          offsetof(struct perf_event_attr, sample_stack_user));
    event.max_stack = read_u16(&attr);
    vector_push(&events->list, event);
    events->record_switches |= event_has(&event, EVENT_CONTEXT_SWITCH);
}

void events_add_ids(struct events *events, struct byte_reader ids)
{
    while (bytes_left(&ids).size >= WORD_BYTES) {
        uint64_t id = read_u64(&ids);
        vector_last(&events->list).id_count++;
        if (key_pool_intern(&events->ids, &id) == events->event_of_id.count)
            vector_push(&events->event_of_id, (uint32_t)events->list.count - 1);
    }
}

struct event *events_find(const struct events *events, uint64_t id)
{
    if (events->list.count == 0)
        return NULL;
    if (id == 0)
        return events->list.items;
    uint32_t index = key_pool_find(&events->ids, &id);
    return index == NO_ID ? NULL : &events->list.items[events->event_of_id.items[index]];
}

void events_deinit(struct events *events)
{
    vector_deinit(&events->list);
    key_pool_deinit(&events->ids);
    vector_deinit(&events->event_of_id);
}

static bool is_clock(const struct event *event)
{
    return event->type == PERF_TYPE_SOFTWARE &&
           (event->config == PERF_COUNT_SW_CPU_CLOCK || event->config == PERF_COUNT_SW_TASK_CLOCK);
}

const char *event_unit(const struct event *event)
{
    if (is_clock(event) || event->is_off_cpu)
        return "nanoseconds";
    /* To keep a frequency the kernel varies the period, and --no-period does not save it. */
    bool is_period_unknown = event_has(event, EVENT_FREQUENCY) &&
                             !(event->sample_type & (PERF_SAMPLE_PERIOD | PERF_SAMPLE_READ));
    return is_period_unknown ? "samples" : "count";
}

uint64_t event_default_period(const struct event *event)
{
    if (!event_has(event, EVENT_FREQUENCY))
        return event->sample_period;
    /* For a clock, the kernel turns the frequency into a fixed period. */
    return is_clock(event) && event->sample_period ? NANOSECONDS_PER_SECOND / event->sample_period
                                                   : 1;
}

uint32_t event_pmu(const struct event *event)
{
    if (event->type == PERF_TYPE_HARDWARE || event->type == PERF_TYPE_HW_CACHE)
        return (uint32_t)(event->config >> 32);
    return event->type == PERF_TYPE_RAW || event->type >= PERF_TYPE_MAX ? event->type : 0;
}

static bool describe_cache_event(uint64_t config, struct buffer *name)
{
    static const char *const caches[] = {"L1-dcache", "L1-icache", "LLC", "dTLB",
                                         "iTLB",      "branch",    "node"};
    static const char *const operations[][PERF_COUNT_HW_CACHE_RESULT_MAX] = {
        {"loads", "load-misses"}, {"stores", "store-misses"}, {"prefetches", "prefetch-misses"}};
    uint8_t cache = (uint8_t)config;
    uint8_t operation = (uint8_t)(config >> CHAR_BIT);
    uint8_t result = (uint8_t)(config >> 2 * CHAR_BIT);
    if (cache >= ARRAY_LENGTH(caches) || operation >= ARRAY_LENGTH(operations) ||
        result >= PERF_COUNT_HW_CACHE_RESULT_MAX)
        return false;
    buffer_format(name, "%s-%s", caches[cache], operations[operation][result]);
    return true;
}

static void describe_config(const struct event *event, struct buffer *name)
{
    static const char *const hardware[] = {"cycles",
                                           "instructions",
                                           "cache-references",
                                           "cache-misses",
                                           "branches",
                                           "branch-misses",
                                           "bus-cycles",
                                           "stalled-cycles-frontend",
                                           "stalled-cycles-backend",
                                           "ref-cycles"};
    static const char *const software[] = {
        "cpu-clock",    "task-clock",   "page-faults",      "context-switches", "cpu-migrations",
        "minor-faults", "major-faults", "alignment-faults", "emulation-faults", "dummy"};
    uint32_t generic = (uint32_t)event->config; /* the upper half is the PMU */
    if (event->type == PERF_TYPE_HARDWARE && generic < ARRAY_LENGTH(hardware))
        buffer_add_text(name, hardware[generic]);
    else if (event->type == PERF_TYPE_SOFTWARE && event->config < ARRAY_LENGTH(software))
        buffer_add_text(name, software[event->config]);
    else if (event->type == PERF_TYPE_RAW)
        buffer_format(name, "raw 0x%" PRIx64, event->config);
    else if (event->type != PERF_TYPE_HW_CACHE || !describe_cache_event(event->config, name))
        buffer_format(name, "type %" PRIu32 " 0x%" PRIx64, event->type, event->config);
}

static void add_unless(const struct event *event, enum event_flag exclusion, char letter,
                       struct buffer *modifiers)
{
    if (!event_has(event, exclusion))
        buffer_add_byte(modifiers, letter);
}

void event_describe(const struct event *event, struct buffer *name)
{
    AUTO_BUFFER struct buffer modifiers = {0};
    bool is_restricted = event_has(event, EVENT_EXCLUDE_KERNEL) ||
                         event_has(event, EVENT_EXCLUDE_USER) ||
                         event_has(event, EVENT_EXCLUDE_HYPERVISOR);
    if (is_restricted) {
        add_unless(event, EVENT_EXCLUDE_KERNEL, 'k', &modifiers);
        add_unless(event, EVENT_EXCLUDE_USER, 'u', &modifiers);
        add_unless(event, EVENT_EXCLUDE_HYPERVISOR, 'h', &modifiers);
    }
    buffer_repeat(&modifiers, "p", event->precision);
    if (event_has(event, EVENT_EXCLUDE_HOST) ||
        event_has(event, EVENT_EXCLUDE_GUEST) == (is_restricted || event->precision)) {
        add_unless(event, EVENT_EXCLUDE_HOST, 'H', &modifiers);
        add_unless(event, EVENT_EXCLUDE_GUEST, 'G', &modifiers);
    }
    describe_config(event, name);
    if (modifiers.size)
        buffer_format(name, ":%s", buffer_text(&modifiers));
}
