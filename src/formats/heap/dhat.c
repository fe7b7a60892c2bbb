/* The JSON of Valgrind's DHAT, and of Rust's dhat crate: totals for each stack that allocates. */
#include "formats/heap/valgrind_frames.h"
#include "formats/json/json.h"
#include "formats/json/kind.h"

enum { MOST_FIGURES = 4 };

struct figure {
    const char *key;
    const char *type;
    const char *unit;
};

/* A stack's own maximum, "mb", is left out: those of several stacks do not add up. */
static const struct mode {
    const char *name; /* the end of "mode" */
    struct figure figures[MOST_FIGURES];
} modes[] = {
    {"heap",
     {{"tb", "alloc_space", "bytes"},
      {"tbk", "alloc_objects", "count"},
      {"gb", "peak_space", "bytes"},
      {"eb", "leaked_space", "bytes"}}},
    {"copy", {{"tb", "copied_space", "bytes"}, {"tbk", "copies", "count"}}},
    {"ad-hoc", {{"tb", "units", "count"}, {"tbk", "events", "count"}}},
};

struct point {
    int64_t values[MOST_FIGURES];
    uint32_t stack;
    uint32_t depth; /* in addresses, as DHAT's limit is */
    bool reaches_entry_point;
};

struct parser {
    struct reading *reading;
    struct slice mode_name;
    const struct mode *mode;
    bool lacks_lifetimes;
    struct json points_in_file;
    valgrind_frame_vector table;
    VECTOR(struct point) points;
    uint32_t deepest;
    valgrind_frame_vector frames;
    id_vector locations;
};

static void parser_deinit(struct parser *parser)
{
    vector_deinit(&parser->table);
    vector_deinit(&parser->points);
    vector_deinit(&parser->frames);
    vector_deinit(&parser->locations);
}

static void survey_file(struct parser *parser, struct json *json)
{
    struct recording_builder *builder = parser->reading->builder;
    json_for_members (json, key) {
        if (slice_equals(key, "mode")) {
            parser->mode_name = json_string(json);
        } else if (slice_equals(key, "bklt")) {
            parser->lacks_lifetimes = json_peek(json) == 'f';
        } else if (slice_equals(key, "cmd")) {
            parser->reading->input->facts.command_line =
                builder_intern_string(builder, json_string(json));
        } else if (slice_equals(key, "pps")) {
            parser->points_in_file = *json;
        } else if (slice_equals(key, "ftbl")) {
            json_for_items (json) {
                struct valgrind_frame frame;
                valgrind_frame_parse(builder, json_string(json), &frame);
                if (!json->has_stopped)
                    vector_push(&parser->table, frame);
            }
        }
    }
}

/* Fails if the table lacks one of the frames. */
static bool read_frames(struct parser *parser, struct json *json)
{
    bool is_whole = true;
    json_for_items (json) {
        uint32_t index = json_index(json);
        is_whole &= index < parser->table.count;
        if (is_whole && index > 0) /* 0 is "[root]" */
            vector_push(&parser->frames, parser->table.items[index]);
    }
    return is_whole;
}

static struct error *read_point(struct parser *parser, struct json *json)
{
    struct point point = {0};
    bool is_whole = true;
    parser->frames.count = 0;
    json_for_members (json, key) {
        if (slice_equals(key, "fs"))
            is_whole = read_frames(parser, json);
        for (size_t i = 0; i < parser->reading->input->columns.count; i++) {
            if (slice_equals(key, parser->mode->figures[i].key) &&
                !json_integer(json, &point.values[i]) && !json->has_stopped)
                return error_create(ERROR_INPUT, "\"%.*s\" is no number", SLICE_PRINTF(key));
        }
    }
    if (!is_whole || json->has_stopped)
        return json->text->is_cut ? NULL : error_create(ERROR_INPUT, "a frame is not in \"ftbl\"");
    valgrind_frames_locate(parser->reading->builder, &parser->frames, &parser->locations);
    TRY(builder_intern_stack(parser->reading->builder, id_list_of(&parser->locations),
                             &point.stack));
    point.depth = (uint32_t)parser->locations.count +
                  (parser->frames.count && parser->frames.items->is_valgrinds);
    point.reaches_entry_point = parser->frames.count && vector_last(&parser->frames).is_entry_point;
    parser->deepest = MAX(parser->deepest, point.depth);
    vector_push(&parser->points, point);
    return NULL;
}

static struct error *add_columns(struct parser *parser)
{
    enum { FIGURES_WITHOUT_LIFETIMES = 2 };
    for (size_t i = 0; i < ARRAY_LENGTH(modes); i++)
        parser->mode = slice_ends_with(parser->mode_name, modes[i].name) ? &modes[i] : parser->mode;
    if (!parser->mode)
        return error_create(ERROR_INPUT, "DHAT's mode \"%.*s\" is not known",
                            SLICE_PRINTF(parser->mode_name));
    size_t count = parser->lacks_lifetimes ? FIGURES_WITHOUT_LIFETIMES : MOST_FIGURES;
    for (size_t i = 0, column; i < count && parser->mode->figures[i].key; i++) {
        const struct figure *figure = &parser->mode->figures[i];
        TRY(builder_add_column(parser->reading->builder, figure->type, figure->unit, &column));
        parser->reading->input->columns.items[column].is_exact = true;
    }
    return NULL;
}

static struct error *read_json(struct reading *reading, struct json *json)
{
    CLEANUP(parser_deinit) struct parser parser = {.reading = reading};
    survey_file(&parser, json);
    TRY(add_columns(&parser));
    json_for_items (&parser.points_in_file)
        TRY(error_context(read_point(&parser, &parser.points_in_file), "pps[%zu]",
                          parser.points.count));
    /* The crate trims stacks by a rule of its own, so they end at many depths. */
    bool is_from_crate = slice_starts_with(parser.mode_name, "rust-");
    struct input *input = reading->input;
    input->facts.producer = PRODUCER_DHAT;
    input->facts.stacks = STACKS_RUNTIME;
    vector_foreach (point, &parser.points) {
        bool is_cut =
            !point->reaches_entry_point && (is_from_crate || point->depth == parser.deepest);
        uint32_t sample = builder_intern_sample(
            reading->builder, (struct sample){.stack = point->stack, .is_cut = is_cut});
        for (size_t i = 0; i < input->columns.count; i++)
            TRY(column_add(&input->columns.items[i], sample, point->values[i], 0));
    }
    return NULL;
}

static struct error *read_dhat(struct reading *reading)
{
    return json_read_file(reading, read_json);
}

static bool recognize(struct slice bytes)
{
    return json_kind_of(bytes) == JSON_DHAT;
}

const struct format dhat_format = {"DHAT", recognize, read_dhat};
