#include "formats/pprof/write.h"

#include "base/gzip.h"
#include "formats/pprof/schema.h"
#include "formats/pprof/wire.h"

/* The recording's strings are the file's string table. */
struct writer {
    const struct recording *recording;
    const struct input *input;
    struct buffer profile;
    struct buffer message;
    struct buffer inner;
};

static void write_scalars(struct buffer *out, unsigned number, const uint64_t *fields, size_t count,
                          struct buffer *scratch)
{
    buffer_clear(scratch);
    wire_write_scalars(scratch, fields, count);
    wire_write_bytes(out, number, buffer_slice(scratch));
}

static void write_value_type(struct writer *writer, unsigned number, const struct column *column)
{
    uint64_t fields[] = {[VALUE_TYPE_TYPE] = column->type, [VALUE_TYPE_UNIT] = column->unit};
    write_scalars(&writer->profile, number, fields, VALUE_TYPE_FIELDS, &writer->inner);
}

static void write_label(struct writer *writer, const struct label *label)
{
    /* Protobuf leaves zeros out, so a label of zero needs a unit to show that it is numeric. */
    bool needs_unit = label->is_numeric && !label->number && !label->unit;
    uint64_t fields[] = {
        [LABEL_KEY] = label->key,
        [LABEL_TEXT] = label->text,
        [LABEL_NUMBER] = (uint64_t)label->number,
        [LABEL_UNIT] = needs_unit ? label->key : label->unit,
    };
    write_scalars(&writer->message, SAMPLE_LABEL, fields, LABEL_FIELDS, &writer->inner);
}

static void write_sample(struct writer *writer, size_t index)
{
    const struct sample *sample = &writer->input->samples.items[index];
    buffer_clear(&writer->message);
    buffer_clear(&writer->inner);
    struct id_list stack = recording_stack(writer->recording, sample->stack);
    for (size_t i = 0; i < stack.count; i++)
        wire_write_varint(&writer->inner, (uint64_t)stack.items[i] + 1);
    wire_write_bytes(&writer->message, SAMPLE_LOCATION, buffer_slice(&writer->inner));

    buffer_clear(&writer->inner);
    vector_foreach (column, &writer->input->columns)
        wire_write_varint(&writer->inner, (uint64_t)value_at(&column->values, index));
    wire_write_bytes(&writer->message, SAMPLE_VALUE, buffer_slice(&writer->inner));

    struct labels labels = recording_labels(writer->recording, sample->labels);
    for (size_t i = 0; i < labels.count; i++)
        write_label(writer, &labels.items[i]);
    wire_write_bytes(&writer->profile, PROFILE_SAMPLE, buffer_slice(&writer->message));
}

static bool has_mapping(const struct module *module)
{
    return module->kind != MODULE_NONE && module->kind != MODULE_UNMAPPED;
}

static void write_mapping(struct writer *writer, uint32_t id)
{
    const struct module *module = recording_module(writer->recording, id);
    bool has_range =
        module->offsets == OFFSETS_IN_FILE || module->offsets == OFFSETS_RUNTIME_ADDRESSES;
    uint64_t fields[] = {
        [MAPPING_ID] = id,
        [MAPPING_START] = has_range ? module->start : 0,
        [MAPPING_LIMIT] = has_range ? module->end : 0,
        [MAPPING_FILE_OFFSET] = module->offsets == OFFSETS_IN_FILE ? module->file_offset : 0,
        [MAPPING_FILE] = module->path,
        [MAPPING_BUILD_ID] = module->build_id,
        [MAPPING_HAS_FUNCTIONS] = true,
        [MAPPING_HAS_FILES] = true,
        [MAPPING_HAS_LINES] = true,
        [MAPPING_HAS_INLINE_FRAMES] = true,
    };
    if (has_mapping(module))
        write_scalars(&writer->profile, PROFILE_MAPPING, fields, MAPPING_FIELDS, &writer->inner);
}

static void write_location(struct writer *writer, uint32_t id)
{
    const struct recording *recording = writer->recording;
    const struct location *location = recording_location(recording, id);
    uint64_t fields[] = {
        [LOCATION_ID] = (uint64_t)id + 1,
        [LOCATION_MAPPING] =
            has_mapping(recording_module(recording, location->module)) ? location->module : 0,
        [LOCATION_ADDRESS] = recording_address(recording, id),
    };
    buffer_clear(&writer->message);
    wire_write_scalars(&writer->message, fields, ARRAY_LENGTH(fields));
    struct given_frames frames = recording_given_frames(recording, location->given_frames);
    for (const struct given_frame *frame = frames.items; frame < frames.items + frames.count;
         frame++) {
        /* The format has no room for a line of another file than its function's. */
        bool is_own_line = frame->file == recording->given_functions.items[frame->function].file;
        uint64_t line[] = {
            [LINE_FUNCTION] = (uint64_t)frame->function + 1,
            [LINE_NUMBER] = is_own_line ? frame->line : 0,
        };
        write_scalars(&writer->message, LOCATION_LINE, line, LINE_FIELDS, &writer->inner);
    }
    wire_write_bytes(&writer->profile, PROFILE_LOCATION, buffer_slice(&writer->message));
}

static void write_function(struct writer *writer, uint32_t id)
{
    const struct given_function *function = &writer->recording->given_functions.items[id];
    /* pprof would shorten a name that equals its system name. */
    bool is_plain = !strpbrk(recording_string(writer->recording, function->name), "(<");
    uint64_t fields[] = {
        [FUNCTION_ID] = (uint64_t)id + 1,
        [FUNCTION_NAME] = function->name,
        [FUNCTION_SYSTEM_NAME] =
            is_plain || function->system_name != function->name ? function->system_name : 0,
        [FUNCTION_FILE] = function->file,
        [FUNCTION_START_LINE] = function->start_line,
    };
    write_scalars(&writer->profile, PROFILE_FUNCTION, fields, FUNCTION_FIELDS, &writer->inner);
}

static void write_metadata(struct writer *writer)
{
    const struct input *input = writer->input;
    const struct column *chosen = &input->columns.items[input->default_column];
    const struct column *periodic = &vector_last(&input->columns);
    vector_foreach (column, &input->columns)
        write_value_type(writer, PROFILE_SAMPLE_TYPE, column);
    write_value_type(writer, PROFILE_PERIOD_TYPE, periodic);
    wire_write_number(&writer->profile, PROFILE_PERIOD, (uint64_t)periodic->period);
    wire_write_number(&writer->profile, PROFILE_DEFAULT_SAMPLE_TYPE, chosen->type);
    wire_write_number(&writer->profile, PROFILE_TIME, (uint64_t)input->facts.start_time);
    wire_write_number(&writer->profile, PROFILE_DURATION, (uint64_t)input->facts.duration);
    vector_foreach (comment, &input->comments)
        wire_write_number(&writer->profile, PROFILE_COMMENT, *comment);
}

void pprof_write(const struct recording *recording, struct buffer *out)
{
    struct writer writer = {recording, recording->inputs.items[0]};
    /* The samples come last, so that a file that is cut short loses only those. A cut
     * exactly between two samples would go unnoticed, so one more empty string follows them, and
     * keep_frames refers to it. */
    write_metadata(&writer);
    wire_write_number(&writer.profile, PROFILE_KEEP_FRAMES, blob_pool_count(&recording->strings));
    for (uint32_t id = 0; id < blob_pool_count(&recording->strings); id++)
        wire_write_bytes(&writer.profile, PROFILE_STRING, blob_pool_get(&recording->strings, id));
    write_mapping(&writer, writer.input->main_module);
    for (uint32_t id = 0; id < recording->modules.count; id++) {
        if (id != writer.input->main_module)
            write_mapping(&writer, id);
    }
    for (uint32_t id = 0; id < recording->given_functions.count; id++)
        write_function(&writer, id);
    for (uint32_t id = 0; id < recording->locations.count; id++)
        write_location(&writer, id);
    for (size_t i = 0; i < writer.input->samples.count; i++)
        write_sample(&writer, i);
    wire_write_bytes(&writer.profile, PROFILE_STRING, slice_of(""));
    gzip_deflate(buffer_slice(&writer.profile), out);
    buffer_deinit(&writer.profile);
    buffer_deinit(&writer.message);
    buffer_deinit(&writer.inner);
}
