/* Java Flight Recorder files, from the JDK and from async-profiler: which events count, and as
 * what. */
#include <inttypes.h>

#include "base/interrupt.h"
#include "base/rounding.h"
#include "formats/jfr/stacks.h"
#include "profile/units.h"

/* In this order, the first that a file has is the default. */
enum column_index {
    SAMPLES,
    CPU,
    WALL_SAMPLES,
    ALLOC_SPACE,
    TLAB_SPACE,
    MALLOC_SPACE,
    DELAY,
    CONTENTIONS,
    PARK,
    NATIVE_SAMPLES,
    COLUMN_COUNT,
};

static const struct {
    const char *type;
    const char *unit;
} column_kinds[COLUMN_COUNT] = {
    [SAMPLES] = {"samples", "count"},           [CPU] = {"cpu", "nanoseconds"},
    [WALL_SAMPLES] = {"wall_samples", "count"}, [ALLOC_SPACE] = {"alloc_space", "bytes"},
    [TLAB_SPACE] = {"alloc_space", "bytes"},    [MALLOC_SPACE] = {"malloc_space", "bytes"},
    [DELAY] = {"delay", "nanoseconds"},         [CONTENTIONS] = {"contentions", "count"},
    [PARK] = {"park", "nanoseconds"},           [NATIVE_SAMPLES] = {"native_samples", "count"},
};

enum measure { PLAIN_NUMBER, TICKS, LASTING_TICKS };

/* The rules for one event follow each other. */
static const struct rule {
    const char *event;
    enum column_index column;
    enum measure measure;
    const char *field; /* that has the value; if NULL, the value is 1 */
    const char *class_field;
} rules[] = {
    {"jdk.ExecutionSample", SAMPLES},
    {"jdk.NativeMethodSample", NATIVE_SAMPLES},
    {"jdk.CPUTimeSample", CPU, TICKS, "samplingPeriod"},
    {"profiler.WallClockSample", WALL_SAMPLES, PLAIN_NUMBER, "samples"},
    {"jdk.ObjectAllocationSample", ALLOC_SPACE, PLAIN_NUMBER, "weight", "objectClass"},
    {"jdk.ObjectAllocationInNewTLAB", TLAB_SPACE, PLAIN_NUMBER, "tlabSize", "objectClass"},
    {"jdk.ObjectAllocationOutsideTLAB", TLAB_SPACE, PLAIN_NUMBER, "allocationSize", "objectClass"},
    {"profiler.Malloc", MALLOC_SPACE, PLAIN_NUMBER, "size"},
    {"jdk.JavaMonitorEnter", DELAY, LASTING_TICKS, "duration", "monitorClass"},
    {"jdk.JavaMonitorEnter", CONTENTIONS},
    {"jdk.ThreadPark", PARK, LASTING_TICKS, "duration", "parkedClass"},
};

struct parser {
    struct reading *reading;
    struct jfr_stacks stacks;
    uint64_t lost_bytes;
};

static void parser_deinit(struct parser *parser)
{
    jfr_stacks_deinit(&parser->stacks);
}

static long double nanoseconds_of(const struct jfr_chunk *chunk, uint64_t ticks)
{
    return (long double)(int64_t)ticks * NANOSECONDS_PER_SECOND / chunk->ticks_per_second;
}

static struct error *count_event(struct parser *parser, struct jfr_chunk *chunk,
                                 struct jfr_value event, const struct rule *first)
{
    uint32_t sample;
    TRY(jfr_sample_of_event(&parser->stacks, chunk, event, first->class_field, &sample));
    if (sample == NO_ID)
        return NULL;
    uint64_t ticks = jfr_number(chunk, jfr_get(chunk, event, "startTime"));
    int64_t time =
        round_saturated(chunk->start_time + nanoseconds_of(chunk, ticks - chunk->start_ticks));
    for (const struct rule *rule = first;
         rule < rules + ARRAY_LENGTH(rules) && strings_equal(rule->event, first->event); rule++) {
        uint64_t number = rule->field ? jfr_number(chunk, jfr_get(chunk, event, rule->field)) : 1;
        int64_t value = rule->measure == PLAIN_NUMBER
                            ? (int64_t)number
                            : round_saturated(nanoseconds_of(chunk, number));
        struct timed_sample raw = {.time = time, .value = MAX(value, 0), .sample = sample};
        raw.length = rule->measure == LASTING_TICKS ? raw.value : 0;
        TRY(column_add_raw(&parser->reading->input->columns.items[rule->column], raw));
    }
    return NULL;
}

/* Events that say something of the whole recording. */
static void note_event(struct parser *parser, struct jfr_chunk *chunk, struct jfr_value event)
{
    struct facts *facts = &parser->reading->input->facts;
    if (slice_equals(event.type->name, "jdk.DataLoss"))
        parser->lost_bytes += jfr_number(chunk, jfr_get(chunk, event, "amount"));
    else if (slice_equals(event.type->name, "jdk.CPUTimeSamplesLost"))
        facts->lost_samples += (uint32_t)jfr_number(chunk, jfr_get(chunk, event, "lostSamples"));
    else if (slice_equals(event.type->name, "jdk.JVMInformation"))
        facts->command_line = builder_intern_string(
            parser->reading->builder, jfr_text(chunk, jfr_get(chunk, event, "javaArguments")));
}

static struct error *read_events(struct parser *parser, struct jfr_chunk *chunk)
{
    AUTO_VECTOR VECTOR(const struct rule *) rule_of_type = {0};
    vector_extend(&rule_of_type, chunk->types.count);
    for (size_t type = 0; type < chunk->types.count; type++) {
        for (size_t i = ARRAY_LENGTH(rules); i-- > 0;) {
            if (slice_equals(chunk->types.items[type].name, rules[i].event))
                rule_of_type.items[type] = &rules[i];
        }
    }
    struct slice rest = chunk->records;
    uint64_t type_id;
    for (struct byte_reader body;
         rule_of_type.count && jfr_take_record(chunk, &rest, &type_id, &body);) {
        struct jfr_value event = {jfr_type_with_id(chunk, type_id), body};
        if (type_id <= JFR_CHECKPOINT_ID || !event.type)
            continue;
        const struct rule *rule = rule_of_type.items[event.type - chunk->types.items];
        if (!rule) {
            note_event(parser, chunk, event);
            continue;
        }
        jfr_skip(chunk, event.type, &body);
        if (body.failed)
            return reading_error_at_byte(parser->reading, event.reader.next, "an event is damaged");
        TRY(count_event(parser, chunk, event, rule));
        TRY(interrupt_check());
    }
    return NULL;
}

/* Both kinds of allocation events estimate the same bytes, so only one kind may count. That is
 * decided for each chunk, as recordings with other settings may have been joined. */
static struct error *settle_allocations(struct column *columns, int64_t earlier_samples)
{
    CLEANUP(column_deinit) struct column of_chunk = columns[TLAB_SPACE];
    columns[TLAB_SPACE] = column_empty_like(&of_chunk);
    return columns[ALLOC_SPACE].total_count == earlier_samples
               ? column_add_all(&columns[ALLOC_SPACE], &of_chunk)
               : NULL;
}

static struct error *read_chunk(struct parser *parser, struct slice *bytes)
{
    struct reading *reading = parser->reading;
    struct facts *facts = &reading->input->facts;
    const char *mark = bytes->data;
    CLEANUP(jfr_chunk_deinit) struct jfr_chunk chunk = {0};
    TRY(jfr_chunk_open(&chunk, reading, bytes));
    int64_t earlier_samples = reading->input->columns.items[ALLOC_SPACE].total_count;
    TRY(read_events(parser, &chunk));
    TRY(settle_allocations(reading->input->columns.items, earlier_samples));
    jfr_stacks_leave_chunk(&parser->stacks);
    if (chunk.is_cut)
        reading_note_damage(reading, "it ends inside a chunk, whose last events are lost");
    if (chunk.types.count) {
        facts->start_time =
            facts->start_time ? MIN(facts->start_time, chunk.start_time) : chunk.start_time;
        facts->duration = round_saturated((long double)facts->duration + chunk.duration);
    }
    return reading_advance(reading, &mark, bytes->data);
}

static struct error *read_jfr(struct reading *reading)
{
    struct input *input = reading->input;
    input->facts.producer = PRODUCER_JFR;
    input->facts.stacks = STACKS_RUNTIME;
    for (size_t i = 0, column; i < COLUMN_COUNT; i++)
        TRY(builder_add_column(reading->builder, column_kinds[i].type, column_kinds[i].unit,
                               &column));
    CLEANUP(parser_deinit) struct parser parser = {.reading = reading};
    struct slice bytes = reading->bytes;
    while (jfr_starts_chunk(bytes))
        TRY(read_chunk(&parser, &bytes));
    if (bytes.size)
        reading_note_damage(reading,
                            "its last %zu bytes are no whole chunk, as when a JVM is still writing",
                            bytes.size);
    if (parser.lost_bytes)
        reading_remark(reading,
                       "the recorder dropped %" PRIu64
                       " bytes of events, so all totals are too low. Raise "
                       "-XX:FlightRecorderOptions=memorysize=",
                       parser.lost_bytes);
    bool kept[COLUMN_COUNT];
    for (size_t i = 0; i < COLUMN_COUNT; i++)
        kept[i] = input->columns.items[i].total_count > 0;
    builder_keep_columns(reading->builder, kept);
    if (input->columns.count)
        return NULL;
    return error_create(ERROR_INPUT, "%s",
                        input->facts.damage
                            ? "it is cut short, before any event that could be read"
                            : "this recording has no samples, allocations or waits. Record for "
                              "longer, with -XX:StartFlightRecording=settings=profile");
}

const struct format jfr_format = {"JFR", jfr_starts_chunk, read_jfr};
