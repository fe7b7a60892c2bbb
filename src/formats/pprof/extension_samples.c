/* What pexplore's extension says about samples: their shares, and the times of the raw samples. */
#include "formats/pprof/extension.h"

static struct error *decode_share(struct share_reader *reader, struct slice message,
                                  struct sample *sample)
{
    const struct input *input = reader->document->reading->input;
    uint64_t verdict = 0;
    uint64_t thread = 0;
    uint64_t state = STATE_UNKNOWN;
    bool is_well_formed = true;
    reader->values.count = reader->counts.count = 0;
    struct byte_reader fields = byte_reader_of(message, false);
    for (struct wire_field field; wire_next_field(&fields, &field);) {
        if (field.number == SHARE_VERDICT)
            verdict = field.value;
        else if (field.number == SHARE_THREAD)
            thread = field.value;
        else if (field.number == SHARE_STATE)
            state = field.value;
        else if (field.number == SHARE_VALUES)
            is_well_formed &= wire_read_packed(field.bytes, &reader->values);
        else if (field.number == SHARE_COUNTS)
            is_well_formed &= wire_read_packed(field.bytes, &reader->counts);
    }
    if (!is_well_formed || fields.failed)
        return document_damaged_extension(reader->document, message, "malformed protobuf");
    if (verdict >= input->verdicts.count || thread > input->threads.count)
        return document_damaged_extension(
            reader->document, message,
            "a sample refers to a verdict or a thread that is not there");
    if ((reader->values.count && reader->values.count != input->columns.count) ||
        (reader->counts.count && reader->counts.count != input->columns.count))
        return document_damaged_extension(reader->document, message,
                                          "a sample does not have one value for each sample type");
    sample->verdict = (uint32_t)verdict + 1;
    sample->thread = (uint32_t)thread;
    sample->state = state < THREAD_STATE_COUNT ? (uint8_t)state : STATE_UNKNOWN;
    return NULL;
}

static struct error *add_share(struct share_reader *reader, struct sample sample,
                               const uint64_t *values, struct slice message)
{
    struct document *document = reader->document;
    struct input *input = document->reading->input;
    TRY(decode_share(reader, message, &sample));
    uint32_t index = builder_intern_sample(document->reading->builder, sample);
    if (document->times.count)
        vector_push(&document->sample_of_share, index);
    values = reader->values.count ? reader->values.items : values;
    for (size_t i = 0; i < input->columns.count; i++) {
        int64_t value = (int64_t)values[i];
        int64_t count = reader->counts.count ? (int64_t)reader->counts.items[i]
                                             : usual_count(value, document->usual_weights.items[i]);
        TRY(column_add(&input->columns.items[i], index, value, count));
        reader->sums.items[i] += values[i];
    }
    return NULL;
}

struct error *extension_add_sample(struct share_reader *reader, struct sample sample,
                                   const uint64_t *values, const struct slice *shares,
                                   size_t share_count)
{
    const struct input *input = reader->document->reading->input;
    reader->sums.count = 0;
    vector_extend(&reader->sums, input->columns.count);
    if (share_count == 0)
        return add_share(reader, sample, values, slice_head(reader->document->extension, 0));
    for (size_t i = 0; i < share_count; i++)
        TRY(add_share(reader, sample, values, shares[i]));
    for (size_t i = 0; i < input->columns.count; i++) {
        if (input->columns.items[i].scale == 1 && reader->sums.items[i] != values[i])
            return document_damaged_extension(reader->document, shares[0],
                                              "the shares of a sample do not add up to it");
    }
    return NULL;
}

void share_reader_deinit(struct share_reader *reader)
{
    vector_deinit(&reader->values);
    vector_deinit(&reader->counts);
    vector_deinit(&reader->sums);
}

static struct byte_reader list_in(struct slice message, unsigned number)
{
    struct slice list = wire_find_bytes(message, number);
    return byte_reader_of(list.data ? list : slice_head(message, 0), false);
}

static bool read_log(const struct document *document, struct slice message, struct column *column)
{
    struct byte_reader times = list_in(message, TIMES_TIMES);
    struct byte_reader shares = list_in(message, TIMES_SHARES);
    struct byte_reader values = list_in(message, TIMES_VALUES);
    struct byte_reader lengths = list_in(message, TIMES_LENGTHS);
    bool has_values = bytes_remain(&values);
    bool has_lengths = bytes_remain(&lengths);
    struct timed_sample entry = {.value = has_values ? 0 : column->period};
    while (bytes_remain(&times)) {
        entry.time = apply_change(entry.time, read_varint(&times));
        entry.value = has_values ? apply_change(entry.value, read_varint(&values)) : entry.value;
        uint64_t share = read_varint(&shares);
        uint64_t length = has_lengths ? read_varint(&lengths) : 0;
        entry.length = length ? apply_change(entry.value, length - 1) : 0;
        if (times.failed || values.failed || shares.failed || lengths.failed ||
            !timed_sample_is_sane(entry) || share >= document->sample_of_share.count)
            return false;
        entry.sample = document->sample_of_share.items[share];
        sample_log_add(&column->log, entry);
    }
    return !bytes_remain(&shares) && !bytes_remain(&values) && !bytes_remain(&lengths) &&
           column->log.count <= (uint64_t)column->total_count;
}

struct error *extension_read_times(struct document *document)
{
    struct input *input = document->reading->input;
    vector_foreach (message, &document->times) {
        uint64_t fields[TIMES_FIELDS];
        if (!wire_read_scalars(*message, fields, TIMES_FIELDS) ||
            fields[TIMES_COLUMN] >= input->columns.count ||
            !read_log(document, *message, &input->columns.items[fields[TIMES_COLUMN]]))
            return document_damaged_extension(document, *message,
                                              "the time stamps do not fit the samples");
    }
    return NULL;
}
