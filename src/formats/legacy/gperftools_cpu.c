/* gperftools' binary CPU profile: a header, records of a count and a stack, a trailer, and the
 * memory map as text. The Java variant has the names of its frames in place of the map. */
#include "base/byte_reader.h"
#include "formats/legacy/embedded.h"
#include "formats/memory_map.h"
#include "profile/units.h"

enum {
    HEADER_WORDS_AFTER_COUNT = 3, /* the format allows more, but no profiler writes more */
    JAVA_VERSION = 1,
    /* gperftools keeps 254 addresses, and kept 64 before 2.8.1. One of them may repeat the leaf. */
    DEPTH_LIMIT = 253,
    OLD_DEPTH_LIMIT = 63,
};

struct layout {
    size_t word_size;
    bool big_endian;
    bool is_java;
    uint64_t period; /* microseconds */
    struct slice body;
};

struct record {
    uint64_t count;
    struct slice addresses;
};

static bool read_header(struct slice bytes, struct layout *layout)
{
    struct byte_reader reader = byte_reader_of(bytes, layout->big_endian);
    uint64_t words[5];
    for (size_t i = 0; i < ARRAY_LENGTH(words); i++)
        words[i] = read_word(&reader, layout->word_size);
    read_array(&reader, words[1] - HEADER_WORDS_AFTER_COUNT, layout->word_size);
    layout->is_java = words[2] == JAVA_VERSION;
    layout->period = words[3];
    layout->body = bytes_left(&reader);
    return !reader.failed && words[0] == 0 && words[1] >= HEADER_WORDS_AFTER_COUNT &&
           words[2] <= JAVA_VERSION && words[3] > 0 && words[4] == 0;
}

static bool find_layout(struct slice bytes, struct layout *layout)
{
    for (unsigned choice = 0; choice < 4; choice++) {
        *layout = (struct layout){.word_size = choice & 1 ? 4 : 8, .big_endian = choice & 2};
        if (read_header(bytes, layout))
            return true;
    }
    return false;
}

static bool recognize(struct slice bytes)
{
    struct layout layout;
    return find_layout(bytes, &layout);
}

/* False at the trailer, and at a record that is cut short, which fails the reader. */
static bool next_record(struct byte_reader *reader, size_t word_size, struct record *record)
{
    record->count = read_word(reader, word_size);
    uint64_t depth = read_word(reader, word_size);
    record->addresses = read_array(reader, depth, word_size);
    struct byte_reader first = byte_reader_of(record->addresses, reader->big_endian);
    bool is_trailer = record->count == 0 && depth == 1 && read_word(&first, word_size) == 0;
    return !reader->failed && !is_trailer;
}

/* Reads the text that follows the records. */
static struct error *read_ending(struct stack_reader *stacks, const struct layout *layout)
{
    struct reading *reading = stacks->reading;
    struct byte_reader reader = byte_reader_of(layout->body, layout->big_endian);
    const char *records_end = reader.next;
    for (struct record record; next_record(&reader, layout->word_size, &record);)
        records_end = reader.next;
    struct slice text = bytes_left(&reader);
    const char *nul = text.size ? memchr(text.data, '\0', text.size) : NULL;
    if (nul && recognize(slice_between(nul, slice_end(text))))
        return reading_error_joined(reading, nul);
    bool needs_no_trailer = stacks->style == ADDRESSES_IN_CALLS && records_end == reader.end;
    if (reader.failed && !needs_no_trailer)
        reading_note_damage(reading, "it ends among the samples, so later ones and the memory map "
                                     "are lost; the program may not have exited normally");
    if (layout->is_java)
        return address_names_read_java(&stacks->names, reading, text);
    if (text.size && !slice_ends_with(text, "\n"))
        reading_note_damage(reading, "it ends inside the memory map");
    stacks->has_map = stacks->style != ADDRESSES_IN_CALLS;
    memory_map_read(reading, text, &stacks->space);
    return NULL;
}

static struct error *add_record(struct stack_reader *stacks, const struct layout *layout,
                                struct record record)
{
    struct byte_reader addresses = byte_reader_of(record.addresses, layout->big_endian);
    while (bytes_remain(&addresses))
        stack_reader_push(stacks, read_word(&addresses, layout->word_size), 0);
    uint32_t index;
    TRY(stack_reader_finish(stacks, (struct sample){0}, &index));
    vector_foreach (column, &stacks->reading->input->columns) {
        int64_t value;
        if (__builtin_mul_overflow(record.count, column->period, &value))
            return overflow_error();
        TRY(column_add(column, index, value, (int64_t)record.count));
    }
    return NULL;
}

static struct error *add_columns(const struct stack_reader *stacks, const struct layout *layout)
{
    struct input *input = stacks->reading->input;
    TRY(builder_add_column(stacks->reading->builder, "samples", "count", &input->default_column));
    vector_last(&input->columns).period = 1;
    if (stacks->style == ADDRESSES_IN_CALLS)
        return NULL;
    TRY(builder_add_column(stacks->reading->builder, "cpu", "nanoseconds", &input->default_column));
    if (__builtin_mul_overflow(layout->period, NANOSECONDS_PER_MICROSECOND,
                               &input->facts.timer_period))
        return overflow_error();
    vector_last(&input->columns).period = input->facts.timer_period;
    return NULL;
}

static enum address_style style_of(const struct stack_reader *stacks, const struct layout *layout)
{
    if (layout->is_java)
        return ADDRESSES_JAVA_FRAMES;
    /* google-pprof --raw writes its own records, and with them 1 in place of the period. */
    bool is_rewritten = stacks->names.frames.count && layout->period == 1;
    return is_rewritten ? ADDRESSES_IN_CALLS : ADDRESSES_AFTER_LEAF;
}

static struct error *read_profile(struct stack_reader *stacks, struct slice bytes)
{
    struct layout layout;
    find_layout(bytes, &layout);
    stacks->style = style_of(stacks, &layout);
    TRY(add_columns(stacks, &layout));
    TRY(read_ending(stacks, &layout));

    struct byte_reader reader = byte_reader_of(layout.body, layout.big_endian);
    for (struct record record; next_record(&reader, layout.word_size, &record);) {
        TRY(reading_checkpoint(stacks->reading, reader.next));
        TRY(add_record(stacks, &layout, record));
    }
    struct facts *facts = &stacks->reading->input->facts;
    facts->producer = layout.is_java ? PRODUCER_UNKNOWN : PRODUCER_GPERFTOOLS;
    facts->has_handler_frames = !layout.is_java;
    bool is_old = stacks->deepest == OLD_DEPTH_LIMIT || stacks->deepest == OLD_DEPTH_LIMIT + 1;
    stack_reader_describe(stacks, is_old ? OLD_DEPTH_LIMIT : DEPTH_LIMIT);
    return NULL;
}

static struct error *read_alone(struct reading *reading)
{
    return embedded_read_alone(&embedded_cpu, reading);
}

const struct embedded_format embedded_cpu = {recognize, read_profile};
const struct format gperftools_cpu_format = {"gperftools CPU profile", recognize, read_alone};
