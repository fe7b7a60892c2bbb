/* speedscope's own JSON, which py-spy, rbspy and dotnet-trace write too. A file holds profiles,
 * usually one for each thread. Each becomes a column and a `thread` label, and those of one unit
 * are also summed in a column "all profiles". */
#include "formats/fractions.h"
#include "formats/json/document.h"
#include "formats/json/frame_tree.h"

/* Each column takes memory for every sample. So in a file with more profiles than this, they get no
 * columns of their own, and only "all profiles" is kept. */
enum { MOST_PROFILE_COLUMNS = 64 };

#define SUM_NAME "all profiles"

struct tree_edge {
    uint32_t parent;
    uint32_t frame;
};

struct parser {
    struct reading *reading;
    id_vector frames;               /* the location of each entry of "shared.frames" */
    VECTOR(fraction_vector) values; /* by column */
    id_vector stack;

    /* The call tree of the frames that events have opened. Node 0 is the root, and edge N leads to
     * node N + 1. */
    struct frame_tree tree;
    KEY_POOL(struct tree_edge) edges;

    /* Of the profile that is being read. */
    uint32_t thread;
    uint32_t labels;
    size_t columns[2];
    size_t column_count;
};

static void parser_deinit(struct parser *parser)
{
    vector_deinit(&parser->frames);
    vector_foreach (values, &parser->values)
        vector_deinit(values);
    vector_deinit(&parser->values);
    vector_deinit(&parser->stack);
    frame_tree_deinit(&parser->tree);
    key_pool_deinit(&parser->edges);
}

static uint32_t locate_frame(struct recording_builder *builder, const json_t *object)
{
    struct given_frame frame = {
        .file = builder_intern_string(builder, document_text(object, "file")),
        .line = document_line(object, "line", 1),
    };
    /* If the frame has "col", its "line" is where the function starts. Otherwise "line" is the line
     * that was running. */
    bool is_start = json_is_number(json_object_get(object, "col"));
    struct slice name = document_text(object, "name");
    struct given_function function = {
        .name = builder_intern_string(builder, name.size ? name : slice_of("(anonymous)")),
        .file = frame.file,
        .start_line = is_start ? frame.line : 0,
        .start_column = is_start ? document_line(object, "col", 1) : 0,
        .flags = frame.file ? GIVEN_IS_LOCAL : 0,
    };
    frame.function = builder_intern_given_function(builder, function);
    uint32_t frames = builder_intern_given_frames(builder, (struct given_frames){&frame, 1});
    return builder_intern_location(builder, (struct location){.given_frames = frames});
}

static struct error *find_frame(const struct parser *parser, const json_t *value, uint32_t *frame)
{
    int64_t index;
    if (!document_integer(value, &index) || index < 0 || (size_t)index >= parser->frames.count)
        return error_create(ERROR_INPUT, "expected the index of one of the %zu shared frames",
                            parser->frames.count);
    *frame = (uint32_t)index;
    return NULL;
}

static struct error *add_weight(struct parser *parser, uint32_t stack, long double weight,
                                int64_t samples)
{
    struct input *input = parser->reading->input;
    struct sample sample = {.stack = stack, .labels = parser->labels, .thread = parser->thread};
    uint32_t index = builder_intern_sample(parser->reading->builder, sample);
    for (size_t i = 0; i < parser->column_count; i++) {
        struct column *column = &input->columns.items[parser->columns[i]];
        fractions_add(&parser->values.items[parser->columns[i]], index, weight);
        TRY(column_add(column, index, 0, samples));
    }
    return NULL;
}

static struct error *read_sample(struct parser *parser, const json_t *frames, const json_t *weight)
{
    if (!json_is_array(frames) || !json_is_number(weight))
        return error_create(ERROR_INPUT, "expected a list of frames, and a number in \"weights\"");
    parser->stack.count = 0;
    for (size_t i = json_array_size(frames); i-- > 0;) {
        uint32_t frame = 0;
        TRY(find_frame(parser, json_array_get(frames, i), &frame));
        vector_push(&parser->stack, parser->frames.items[frame]);
    }
    uint32_t stack;
    TRY(builder_intern_stack(parser->reading->builder, id_list_of(&parser->stack), &stack));
    return add_weight(parser, stack, json_number_value(weight), 1);
}

static struct error *read_sampled(struct parser *parser, const json_t *profile)
{
    const json_t *samples = json_object_get(profile, "samples");
    const json_t *weights = json_object_get(profile, "weights");
    if (!json_is_array(samples) || json_array_size(samples) != json_array_size(weights))
        return error_create(ERROR_INPUT, "expected \"samples\" and \"weights\" of equal length");
    for (size_t i = 0; i < json_array_size(samples); i++) {
        struct error *error =
            read_sample(parser, json_array_get(samples, i), json_array_get(weights, i));
        TRY(error_context(error, "samples[%zu]", i));
    }
    return NULL;
}

/* Moves `*node` down into the frame that the event opens, or up out of the one that it closes. */
static struct error *follow_event(struct parser *parser, const json_t *event, uint32_t *node)
{
    struct tree_edge edge = {.parent = *node};
    TRY(find_frame(parser, json_object_get(event, "frame"), &edge.frame));
    struct slice type = document_text(event, "type");
    if (slice_equals(type, "O")) {
        *node = key_pool_intern(&parser->edges, &edge) + 1;
        if (*node == parser->tree.nodes.count)
            vector_push(&parser->tree.nodes,
                        (struct frame_node){edge.parent, parser->frames.items[edge.frame]});
        return NULL;
    }
    if (!slice_equals(type, "C"))
        return error_create(ERROR_INPUT, "the type is neither \"O\" nor \"C\"");
    if (*node == 0 || parser->edges.items[*node - 1].frame != edge.frame)
        return error_create(ERROR_INPUT, "frame %u is closed, but is not the innermost open one",
                            edge.frame);
    *node = parser->tree.nodes.items[*node].parent;
    return NULL;
}

static struct error *read_event(struct parser *parser, const json_t *event, const json_t *previous,
                                uint32_t *node)
{
    const json_t *time = json_object_get(event, "at");
    if (!json_is_number(time))
        return error_create(ERROR_INPUT, "expected a number in \"at\"");
    long double interval = (long double)json_number_value(time) -
                           json_number_value(previous ? json_object_get(previous, "at") : time);
    if (interval < 0)
        return error_create(ERROR_INPUT, "time runs backwards");
    if (interval > 0 && *node != 0) {
        uint32_t stack;
        TRY(frame_tree_stack(&parser->tree, parser->reading, *node, &stack));
        TRY(add_weight(parser, stack, interval, 0));
    }
    return follow_event(parser, event, node);
}

static struct error *read_evented(struct parser *parser, const json_t *profile)
{
    const json_t *events = json_object_get(profile, "events");
    if (!json_is_array(events))
        return error_create(ERROR_INPUT, "expected a list of \"events\"");
    uint32_t node = 0;
    for (size_t i = 0; i < json_array_size(events); i++) {
        const json_t *previous = i ? json_array_get(events, i - 1) : NULL;
        struct error *error = read_event(parser, json_array_get(events, i), previous, &node);
        TRY(error_context(error, "events[%zu]", i));
    }
    if (node != 0)
        reading_note_damage(parser->reading, "the events end while frames are open");
    return NULL;
}

static const char *unit_of(const json_t *profile)
{
    struct slice unit = document_text(profile, "unit");
    return unit.size ? unit.data : "none";
}

static const char *name_of(const json_t *profile)
{
    struct slice name = document_text(profile, "name");
    return name.size && !slice_equals(name, SUM_NAME) ? name.data : "profile";
}

static bool needs_sum(const json_t *profiles, const char *unit)
{
    if (json_array_size(profiles) > MOST_PROFILE_COLUMNS)
        return true;
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(profiles); i++)
        count += strings_equal(unit_of(json_array_get(profiles, i)), unit);
    return count > 1;
}

/* Chooses the columns that the samples of a profile go to, and their thread. */
static struct error *choose_columns(struct parser *parser, const json_t *profiles, size_t index)
{
    struct reading *reading = parser->reading;
    const json_t *profile = json_array_get(profiles, index);
    parser->column_count = 0;
    parser->thread = parser->labels = 0;
    if (json_array_size(profiles) <= MOST_PROFILE_COLUMNS)
        parser->columns[parser->column_count++] = index;
    if (needs_sum(profiles, unit_of(profile))) {
        uint32_t name = builder_intern_text(reading->builder, name_of(profile));
        parser->thread =
            builder_add_thread(reading->builder, (struct thread){UNKNOWN_TASK, UNKNOWN_TASK, name});
        parser->labels =
            builder_intern_thread_labels(reading->builder, parser->thread, NAME_THEN_IDS);
        TRY(builder_find_column(reading->builder, slice_of(SUM_NAME), unit_of(profile),
                                &parser->columns[parser->column_count++]));
    }
    vector_extend(&parser->values, reading->input->columns.count);
    return NULL;
}

static struct error *read_profile(struct parser *parser, const json_t *profile)
{
    struct slice type = document_text(profile, "type");
    if (slice_equals(type, "sampled"))
        return read_sampled(parser, profile);
    if (slice_equals(type, "evented"))
        return read_evented(parser, profile);
    return error_create(ERROR_INPUT, "the type is neither \"sampled\" nor \"evented\"");
}

static struct error *read_profiles(struct parser *parser, const json_t *profiles,
                                   const json_t *active)
{
    struct input *input = parser->reading->input;
    size_t count = json_array_size(profiles);
    for (size_t i = 0, column; count <= MOST_PROFILE_COLUMNS && i < count; i++) {
        const json_t *profile = json_array_get(profiles, i);
        TRY(builder_add_column(parser->reading->builder, name_of(profile), unit_of(profile),
                               &column));
    }
    for (size_t i = 0; i < count; i++) {
        TRY(choose_columns(parser, profiles, i));
        TRY(error_context(read_profile(parser, json_array_get(profiles, i)), "profiles[%zu]", i));
        input->columns.items[parser->columns[parser->column_count - 1]].is_whole_run = true;
        /* The active profile is only the one that a viewer opens first. It chooses the unit. */
        if (i == 0 || json_number_value(active) == (double)i)
            input->default_column = parser->columns[parser->column_count - 1];
    }
    for (size_t i = 0; i < parser->values.count; i++) {
        struct column *column = &input->columns.items[i];
        column->is_exact = column->total_count == 0;
        TRY(fractions_store(&parser->values.items[i], column));
    }
    return NULL;
}

static struct error *read_speedscope(struct reading *reading)
{
    json_auto_t *root = NULL;
    TRY(document_parse(reading, &root));
    const json_t *frames = json_object_get(json_object_get(root, "shared"), "frames");
    const json_t *profiles = json_object_get(root, "profiles");
    if (!json_is_array(frames) || json_array_size(profiles) == 0)
        return error_create(ERROR_INPUT, "a speedscope file needs \"shared\" with its \"frames\", "
                                         "and at least one entry in \"profiles\"");
    CLEANUP(parser_deinit) struct parser parser = {.reading = reading};
    vector_push(&parser.tree.nodes, (struct frame_node){NO_ID, NO_ID});
    for (size_t i = 0; i < json_array_size(frames); i++)
        vector_push(&parser.frames, locate_frame(reading->builder, json_array_get(frames, i)));
    return read_profiles(&parser, profiles, json_object_get(root, "activeProfileIndex"));
}

static bool recognize_speedscope(struct slice bytes)
{
    return document_mentions(bytes, "\"$schema\"", "file-format-schema.json\"") ||
           document_mentions(bytes, "\"shared\"", "\"profiles\"");
}

const struct format speedscope_format = {"speedscope", recognize_speedscope, read_speedscope};
