/* V8's .cpuprofile, from Node.js and Chrome: a tree of frames, and the node of each sample. */
#include <inttypes.h>
#include <math.h>

#include "base/rounding.h"
#include "formats/json/document.h"
#include "formats/json/frame_tree.h"
#include "profile/units.h"

enum { V8_DEPTH_LIMIT = 255 };
enum { SAMPLES_COLUMN, TIME_COLUMN };

struct parser {
    struct reading *reading;
    struct frame_tree tree;
    KEY_POOL(int64_t) ids;          /* by node */
    VECTOR(const json_t *) objects; /* by node */
};

static void parser_deinit(struct parser *parser)
{
    frame_tree_deinit(&parser->tree);
    key_pool_deinit(&parser->ids);
    vector_deinit(&parser->objects);
}

static uint32_t locate_frame(struct recording_builder *builder, const json_t *node)
{
    /* The old form has the frame's members in the node itself, and counts lines from 1. */
    const json_t *call_frame = json_object_get(node, "callFrame");
    const json_t *frame = call_frame ? call_frame : node;
    struct slice name = document_text(frame, "functionName");
    if (slice_equals(name, "(root)"))
        return NO_ID;
    struct slice url = document_text(frame, "url");
    slice_take_prefix(&url, "file://");
    struct given_function function = {
        .name = builder_intern_string(builder, name.size ? name : slice_of("(anonymous)")),
        .file = builder_intern_string(builder, url),
        .start_line = document_line(frame, "lineNumber", call_frame ? 0 : 1),
        .start_column = document_line(frame, "columnNumber", call_frame ? 0 : 1),
        .flags = GIVEN_IS_LOCAL,
    };
    return builder_intern_named_location(builder, function);
}

static struct error *add_node(struct parser *parser, const json_t *object, uint32_t parent)
{
    int64_t id;
    if (!document_integer(json_object_get(object, "id"), &id))
        return error_create(ERROR_INPUT, "node number %zu has no id", parser->ids.count + 1);
    if (key_pool_intern(&parser->ids, &id) < parser->objects.count)
        return error_create(ERROR_INPUT, "two nodes have the id %" PRId64, id);
    vector_push(&parser->objects, object);
    struct frame_node node = {parent, locate_frame(parser->reading->builder, object)};
    vector_push(&parser->tree.nodes, node);
    return NULL;
}

static struct error *find_node(const struct parser *parser, const json_t *value, uint32_t *node)
{
    int64_t id;
    if (!document_integer(value, &id))
        return error_create(ERROR_INPUT, "expected the id of a node");
    *node = key_pool_find(&parser->ids, &id);
    return *node == NO_ID ? error_create(ERROR_INPUT, "no node has the id %" PRId64, id) : NULL;
}

static struct error *set_parent(struct parser *parser, uint32_t child, uint32_t parent)
{
    uint32_t *known = &parser->tree.nodes.items[child].parent;
    if (*known != NO_ID && *known != parent)
        return error_create(ERROR_INPUT, "node %" PRId64 " has two parents",
                            parser->ids.items[child]);
    *known = parent;
    return NULL;
}

static struct error *link_node(struct parser *parser, uint32_t node)
{
    const json_t *parent = json_object_get(parser->objects.items[node], "parent");
    const json_t *children = json_object_get(parser->objects.items[node], "children");
    uint32_t other = NO_ID;
    if (json_is_number(parent)) {
        TRY(find_node(parser, parent, &other));
        TRY(set_parent(parser, node, other));
    }
    for (size_t i = 0; i < json_array_size(children); i++) {
        TRY(find_node(parser, json_array_get(children, i), &other));
        TRY(set_parent(parser, other, node));
    }
    return NULL;
}

static struct error *read_listed_nodes(struct parser *parser, const json_t *nodes)
{
    for (size_t i = 0; i < json_array_size(nodes); i++)
        TRY(add_node(parser, json_array_get(nodes, i), NO_ID));
    for (uint32_t node = 0; node < parser->objects.count; node++)
        TRY(error_context(link_node(parser, node), "nodes[%u]", node));
    return NULL;
}

static struct error *read_nested_nodes(struct parser *parser, const json_t *head)
{
    TRY(add_node(parser, head, NO_ID));
    for (uint32_t node = 0; node < parser->objects.count; node++) {
        const json_t *children = json_object_get(parser->objects.items[node], "children");
        for (size_t i = 0; i < json_array_size(children); i++)
            TRY(add_node(parser, json_array_get(children, i), node));
    }
    return NULL;
}

static struct error *count_node(struct parser *parser, uint32_t node, int64_t hits, uint32_t *index)
{
    struct input *input = parser->reading->input;
    struct sample sample = {0};
    TRY(frame_tree_stack(&parser->tree, parser->reading, node, &sample.stack));
    *index = builder_intern_sample(parser->reading->builder, sample);
    return column_add(&input->columns.items[SAMPLES_COLUMN], *index, hits, hits);
}

static struct error *read_hit_counts(struct parser *parser)
{
    for (uint32_t node = 0; node < parser->objects.count; node++) {
        int64_t hits;
        uint32_t index;
        if (document_integer(json_object_get(parser->objects.items[node], "hitCount"), &hits) &&
            hits > 0)
            TRY(count_node(parser, node, hits, &index));
    }
    return NULL;
}

/* Samples are read from the last to the first. Both fields are in microseconds. */
struct clock {
    int64_t time; /* of the sample that is read next, since the profile began */
    int64_t owed; /* what is still to be taken off earlier samples, because a gap was negative */
};

static void log_sample(struct column *column, uint32_t sample, int64_t microseconds, int64_t weight)
{
    int64_t time;
    if (!__builtin_mul_overflow(microseconds, NANOSECONDS_PER_MICROSECOND, &time))
        sample_log_add(&column->log, (struct timed_sample){time, weight, sample});
}

/* The sample of `(program)`, which is V8's name for time outside JavaScript. */
static struct error *intern_program_sample(struct recording_builder *builder, uint32_t *index)
{
    struct given_function program = {.name = builder_intern_text(builder, "(program)"),
                                     .flags = GIVEN_IS_LOCAL};
    uint32_t location = builder_intern_named_location(builder, program);
    struct sample sample = {0};
    TRY(builder_intern_stack(builder, (struct id_list){&location, 1}, &sample.stack));
    *index = builder_intern_sample(builder, sample);
    return NULL;
}

/* Adds one sample, whose weight is `gap`: the time since the sample before. The gap is negative
 * where V8 wrote samples out of order. Such a sample gets weight 0, and the samples before it get
 * that much less, so that the total stays right. */
static struct error *read_sample(struct parser *parser, const json_t *id, const json_t *gap,
                                 bool is_start_up, struct clock *clock)
{
    uint32_t node = NO_ID;
    uint32_t index;
    TRY(find_node(parser, id, &node));
    TRY(count_node(parser, node, 1, &index));
    if (!gap)
        return NULL;
    if (!json_is_number(gap) || fabs(json_number_value(gap)) > (double)(INT64_MAX / 2))
        return error_create(ERROR_INPUT, "its entry in \"timeDeltas\" is not a valid time");
    int64_t time = clock->time;
    int64_t elapsed = llround(json_number_value(gap));
    int64_t weight;
    if (__builtin_sub_overflow(time, elapsed, &clock->time) ||
        __builtin_sub_overflow(elapsed, clock->owed, &weight) || weight == INT64_MIN)
        return overflow_error();
    clock->owed = MAX(-weight, 0);
    weight = MAX(weight, 0);
    struct column *columns = parser->reading->input->columns.items;
    log_sample(&columns[SAMPLES_COLUMN], index, time, 1);
    if (is_start_up)
        TRY(intern_program_sample(parser->reading->builder, &index));
    log_sample(&columns[TIME_COLUMN], index, time, weight);
    return column_add(&columns[TIME_COLUMN], index, weight, 1);
}

/* The first gap runs from the request for a profile, so it includes the time that V8 took to start
 * sampling. If it is more than twice as long as most other gaps, it is taken to be start-up time,
 * which is charged to `(program)` and not to the first sample's stack. */
static bool starts_late(const json_t *gaps)
{
    double first = json_number_value(json_array_get(gaps, 0));
    size_t much_shorter = 0;
    for (size_t i = 1; i < json_array_size(gaps); i++)
        much_shorter += 2 * json_number_value(json_array_get(gaps, i)) < first;
    return much_shorter > 0 && 2 * much_shorter >= json_array_size(gaps);
}

static int64_t time_of_last_sample(const json_t *gaps)
{
    long double time = 0;
    for (size_t i = 0; i < json_array_size(gaps); i++)
        time += round(json_number_value(json_array_get(gaps, i)));
    return round_saturated(time);
}

static struct error *read_samples(struct parser *parser, const json_t *samples, const json_t *gaps)
{
    struct reading *reading = parser->reading;
    if (json_is_array(gaps)) {
        if (json_array_size(gaps) != json_array_size(samples))
            return error_create(ERROR_INPUT, "there are %zu \"samples\" but %zu \"timeDeltas\"",
                                json_array_size(samples), json_array_size(gaps));
        TRY(builder_add_column(reading->builder, "timeDeltas", "microseconds",
                               &reading->input->default_column));
    }
    struct clock clock = {.time = time_of_last_sample(gaps)};
    for (size_t i = json_array_size(samples); i-- > 0;) {
        struct error *error =
            read_sample(parser, json_array_get(samples, i), json_array_get(gaps, i),
                        i == 0 && starts_late(gaps), &clock);
        TRY(error_context(error, "samples[%zu]", i));
    }
    return NULL;
}

static void note_duration(struct facts *facts, const json_t *profile)
{
    int64_t start;
    int64_t end;
    if (document_integer(json_object_get(profile, "startTime"), &start) &&
        document_integer(json_object_get(profile, "endTime"), &end) && end > start &&
        end - start < INT64_MAX / NANOSECONDS_PER_MICROSECOND)
        facts->duration = (end - start) * NANOSECONDS_PER_MICROSECOND;
}

static struct error *read_cpuprofile(struct reading *reading)
{
    struct input *input = reading->input;
    json_auto_t *root = NULL;
    TRY(document_parse(reading, &root));
    /* A profile that came through V8's inspector protocol is wrapped in another object. */
    const json_t *wrapped = json_object_get(root, "profile");
    const json_t *profile = wrapped ? wrapped : root;
    const json_t *nodes = json_object_get(profile, "nodes");
    const json_t *head = json_object_get(profile, "head");
    const json_t *samples = json_object_get(profile, "samples");

    CLEANUP(parser_deinit) struct parser parser = {.reading = reading};
    if (json_is_array(nodes)) {
        TRY(read_listed_nodes(&parser, nodes));
        note_duration(&input->facts, profile);
    } else if (json_object_get(head, "hitCount")) {
        TRY(read_nested_nodes(&parser, head));
    } else {
        return error_create(ERROR_INPUT, "this is V8's JSON, but not a CPU profile; traces and "
                                         "heap profiles cannot be read");
    }
    input->facts.stacks = STACKS_RUNTIME;
    input->facts.depth_limit = V8_DEPTH_LIMIT;
    TRY(builder_add_column(reading->builder, "samples", "count", &input->default_column));
    input->columns.items[SAMPLES_COLUMN].period = 1;
    if (json_array_size(samples) == 0)
        return read_hit_counts(&parser);
    return read_samples(&parser, samples, json_object_get(profile, "timeDeltas"));
}

static bool recognize_cpuprofile(struct slice bytes)
{
    return document_mentions(bytes, "\"nodes\"", "\"functionName\"") ||
           document_mentions(bytes, "\"head\"", "\"functionName\"");
}

const struct format cpuprofile_format = {"V8 CPU profile", recognize_cpuprofile, read_cpuprofile};
