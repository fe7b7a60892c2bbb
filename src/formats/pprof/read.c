/* pprof's profile.proto: its sample types, samples and metadata. */
#include <math.h>

#include "formats/pprof/document.h"

enum { GO_CPU_DEPTH_LIMIT = 64, GO_DEPTH_LIMIT = 128, OLD_GO_DEPTH_LIMIT = 32 };

/* How the raw samples behind a value are found. */
enum counting {
    COUNT_UNKNOWN,
    COUNT_IN_FIRST_COLUMN,
    COUNT_BY_RESAMPLING, /* heap columns come in pairs of objects and bytes, already unsampled */
};

struct sample_reader {
    struct document *document;
    enum counting counting;
    size_t deepest;
    id_vector locations;
    value_vector values;
    VECTOR(struct label) labels;
    bool lacks_location;
};

/* Bare protobuf has no magic number, so the first fields must be ones that a profile could have. */
static bool recognize(struct slice bytes)
{
    enum { FIELDS_CHECKED = 8, FEWEST_FIELDS = 2 };
    struct byte_reader reader = byte_reader_of(bytes, false);
    size_t count = 0;
    for (struct wire_field field; count < FIELDS_CHECKED && wire_next_field(&reader, &field);
         count++) {
        bool is_message = field.number <= PROFILE_FUNCTION || field.number == PROFILE_PERIOD_TYPE;
        bool holds_bytes = is_message || field.number == PROFILE_STRING;
        uint64_t first[1];
        if (field.number == 0 || field.number >= PROFILE_FIELDS ||
            (field.type != (holds_bytes ? WIRE_BYTES : WIRE_VARINT) &&
             field.number != PROFILE_COMMENT) ||
            (is_message && !wire_read_scalars(field.bytes, first, ARRAY_LENGTH(first))))
            return false;
    }
    return count >= FEWEST_FIELDS;
}

static struct error *read_value_type(struct document *document, struct slice message,
                                     uint32_t *type, uint32_t *unit)
{
    uint64_t fields[VALUE_TYPE_FIELDS];
    TRY(document_scalars(document, message, fields, VALUE_TYPE_FIELDS));
    if (MAX(fields[VALUE_TYPE_TYPE], fields[VALUE_TYPE_UNIT]) >= document->strings.count)
        return reading_error_at_byte(document->reading, message.data,
                                     "the name of a sample type lies beyond the string table");
    TRY(document_string(document, message, fields[VALUE_TYPE_TYPE], type));
    return document_string(document, message, fields[VALUE_TYPE_UNIT], unit);
}

static struct error *read_columns(struct document *document)
{
    struct input *input = document->reading->input;
    uint32_t default_type;
    uint32_t period_type = NO_ID;
    uint32_t period_unit = NO_ID;
    TRY(document_string(document, document->reading->bytes,
                        document->scalars[PROFILE_DEFAULT_SAMPLE_TYPE], &default_type));
    vector_foreach (message, &document->fields[PROFILE_PERIOD_TYPE])
        TRY(read_value_type(document, *message, &period_type, &period_unit));

    bool has_default = false;
    vector_foreach (message, &document->fields[PROFILE_SAMPLE_TYPE]) {
        uint32_t type = 0;
        uint32_t unit = 0;
        size_t index;
        TRY(read_value_type(document, *message, &type, &unit));
        TRY(input_add_column(input, type, unit, &index));
        if (type == period_type && unit == period_unit)
            input->columns.items[index].period = MAX((int64_t)document->scalars[PROFILE_PERIOD], 0);
        if (!has_default)
            input->default_column = index;
        has_default |= default_type && type == default_type;
    }
    if (input->columns.count == 0)
        return error_create(ERROR_INPUT, "this profile.proto has no sample types");
    return NULL;
}

static bool type_ends_with(const struct reading *reading, size_t column, const char *suffix)
{
    uint32_t type = reading->input->columns.items[column].type;
    return slice_ends_with(blob_pool_get(&reading->recording->strings, type), suffix);
}

static enum counting choose_counting(const struct document *document)
{
    const struct reading *reading = document->reading;
    if (type_ends_with(reading, 0, "samples") || type_ends_with(reading, 0, "contentions"))
        return COUNT_IN_FIRST_COLUMN;
    size_t count = reading->input->columns.count;
    for (size_t i = 0; i < count; i++) {
        if (count % 2 || !type_ends_with(reading, i, i % 2 ? "space" : "objects"))
            return COUNT_UNKNOWN;
    }
    return (int64_t)document->scalars[PROFILE_PERIOD] > 1 ? COUNT_BY_RESAMPLING : COUNT_UNKNOWN;
}

static int64_t raw_count(const struct sample_reader *reader, size_t column)
{
    const int64_t *values = reader->values.items;
    if (reader->counting == COUNT_IN_FIRST_COLUMN)
        return llabs(MAX(values[0], -INT64_MAX));
    const int64_t *pair = values + column - column % 2;
    if (reader->counting == COUNT_UNKNOWN || pair[0] <= 0 || pair[1] <= 0)
        return 0;
    double size = (double)pair[1] / (double)pair[0];
    double chance = -expm1(-size / (double)reader->document->scalars[PROFILE_PERIOD]);
    return llround(fmin((double)pair[0] * chance, INT32_MAX));
}

static struct error *read_label(struct sample_reader *reader, struct slice message)
{
    struct document *document = reader->document;
    uint64_t fields[LABEL_FIELDS];
    TRY(document_scalars(document, message, fields, LABEL_FIELDS));
    struct label label = {.is_numeric = fields[LABEL_TEXT] == 0};
    TRY(document_string(document, message, fields[LABEL_KEY], &label.key));
    if (label.is_numeric) {
        label.number = (int64_t)fields[LABEL_NUMBER];
        TRY(document_string(document, message, fields[LABEL_UNIT], &label.unit));
    } else {
        TRY(document_string(document, message, fields[LABEL_TEXT], &label.text));
    }
    if (label.text || label.number || label.unit)
        vector_push(&reader->labels, label);
    return NULL;
}

static bool read_location_ids(struct sample_reader *reader, struct slice packed)
{
    vector_reserve(&reader->locations, reader->locations.count + packed.size);
    uint32_t *next = reader->locations.items + reader->locations.count;
    const struct id_map map = reader->document->locations;
    struct byte_reader ids = byte_reader_of(packed, false);
    bool lacks_location = false;
    while (bytes_remain(&ids)) {
        *next = id_map_get(&map, read_varint(&ids));
        lacks_location |= *next++ == NO_ID;
    }
    reader->lacks_location |= lacks_location;
    reader->locations.count = (size_t)(next - reader->locations.items);
    return !ids.failed;
}

static bool read_values(struct sample_reader *reader, struct slice packed)
{
    struct byte_reader values = byte_reader_of(packed, false);
    while (bytes_remain(&values))
        vector_push(&reader->values, (int64_t)read_varint(&values));
    return !values.failed;
}

static struct error *decode_sample(struct sample_reader *reader, struct slice message)
{
    reader->locations.count = reader->values.count = reader->labels.count = 0;
    reader->lacks_location = false;
    struct byte_reader fields = byte_reader_of(message, false);
    bool is_sound = true;
    for (struct wire_field field; wire_next_field(&fields, &field);) {
        if (field.number == SAMPLE_LOCATION && field.bytes.size)
            is_sound &= read_location_ids(reader, field.bytes);
        else if (field.number == SAMPLE_VALUE)
            is_sound &= read_values(reader, field.bytes);
        else if (field.number == SAMPLE_LABEL)
            TRY(read_label(reader, field.bytes));
    }
    return is_sound && !fields.failed ? NULL : document_malformed(reader->document, message);
}

static struct error *read_sample(struct sample_reader *reader, struct slice message)
{
    struct reading *reading = reader->document->reading;
    struct input *input = reading->input;
    TRY(decode_sample(reader, message));
    if (reader->values.count != input->columns.count)
        return reading_error_at_byte(reading, message.data,
                                     "a sample has %zu values for %zu sample types",
                                     reader->values.count, input->columns.count);
    if (reader->lacks_location)
        return reader->document->is_cut
                   ? NULL
                   : reading_error_at_byte(reading, message.data,
                                           "a sample refers to a location that is not there");

    struct labels labels = {reader->labels.items, reader->labels.count};
    struct sample sample = {.labels = recording_intern_labels(reading->recording, labels)};
    TRY(reading_intern_stack(reading, id_list_of(&reader->locations), &sample.stack));
    reader->deepest = MAX(reader->deepest, reader->locations.count);
    uint32_t index = input_intern_sample(input, sample);
    for (size_t i = 0; i < reader->values.count; i++) {
        if (reader->values.items[i])
            TRY(column_add(&input->columns.items[i], index, reader->values.items[i],
                           raw_count(reader, i)));
    }
    return reading_checkpoint(reading, message.data);
}

static size_t most_frames_in_a_stack(const struct reading *reading)
{
    const struct recording *recording = reading->recording;
    size_t most = 0;
    vector_foreach (sample, &reading->input->samples) {
        struct id_list stack = recording_stack(recording, sample->stack);
        size_t frames = 0;
        for (size_t i = 0; i < stack.count; i++) {
            uint32_t given = recording_location(recording, stack.items[i])->given_frames;
            frames += MAX(recording_given_frames(recording, given).count, 1);
        }
        most = MAX(most, frames);
    }
    return most;
}

static void note_go_facts(struct reading *reading, size_t deepest)
{
    struct input *input = reading->input;
    bool is_cpu = type_ends_with(reading, input->columns.count - 1, "cpu");
    uint32_t limit = is_cpu ? GO_CPU_DEPTH_LIMIT : GO_DEPTH_LIMIT;
    if (deepest > limit)
        return; /* Go's code, but another profiler's stacks, or a limit that was raised */
    if (!is_cpu && deepest <= OLD_GO_DEPTH_LIMIT &&
        most_frames_in_a_stack(reading) == OLD_GO_DEPTH_LIMIT)
        limit = OLD_GO_DEPTH_LIMIT;
    input->facts.producer = PRODUCER_GO;
    input->facts.stacks = STACKS_RUNTIME;
    input->facts.depth_limit = limit;
    input->facts.depth_counts_inlined = true;
    input->facts.timer_period = is_cpu ? vector_last(&input->columns).period : 0;
    /* Goroutines and threads are counted, not sampled. */
    if (input->columns.count == 1 && input->columns.items[0].period == 1)
        input->columns.items[0].is_exact = true;
}

static struct error *read_metadata(struct document *document)
{
    struct input *input = document->reading->input;
    struct slice start = document->reading->bytes;
    input->facts.start_time = (int64_t)document->scalars[PROFILE_TIME];
    input->facts.duration = MAX((int64_t)document->scalars[PROFILE_DURATION], 0);
    TRY(document_string(document, start, document->scalars[PROFILE_DROP_FRAMES],
                        &input->facts.drop_frames));
    TRY(document_string(document, start, document->scalars[PROFILE_KEEP_FRAMES],
                        &input->facts.keep_frames));
    vector_foreach (packed, &document->fields[PROFILE_COMMENT]) {
        for (struct byte_reader indexes = byte_reader_of(*packed, false); bytes_remain(&indexes);) {
            uint32_t comment;
            TRY(document_string(document, *packed, read_varint(&indexes), &comment));
            vector_push(&input->comments, comment);
        }
    }
    return NULL;
}

static void sample_reader_deinit(struct sample_reader *reader)
{
    vector_deinit(&reader->locations);
    vector_deinit(&reader->values);
    vector_deinit(&reader->labels);
}

static struct error *read_profile(struct reading *reading)
{
    CLEANUP(document_deinit) struct document document = {0};
    TRY(document_init(&document, reading));
    TRY(read_columns(&document));
    TRY(read_metadata(&document));
    TRY(document_read_locations(&document));

    CLEANUP(sample_reader_deinit)
    struct sample_reader reader = {.document = &document, .counting = choose_counting(&document)};
    id_table_reserve(&reading->input->samples.index, document.fields[PROFILE_SAMPLE].count);
    vector_foreach (message, &document.fields[PROFILE_SAMPLE])
        TRY(read_sample(&reader, *message));
    if (document.has_go_functions)
        note_go_facts(reading, reader.deepest);
    return NULL;
}

const struct format pprof_proto_format = {
    .name = "profile.proto",
    .recognize = recognize,
    .read = read_profile,
};
