/* gperftools' binary CPU profile: a header, records of a count and a stack, a trailer, and the
 * memory map as text. */
#include "base/byte_reader.h"
#include "formats/memory_map.h"

enum {
    HEADER_WORDS_AFTER_COUNT = 3,
    NANOSECONDS_PER_MICROSECOND = 1000,
    /* The limits are 254 and, before gperftools 2.8.1, 64, of which one may repeat the leaf. */
    DEPTH_LIMIT = 253,
    OLD_DEPTH_LIMIT = 63,
};

struct layout {
    size_t word_size;
    bool big_endian;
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
    layout->period = words[3];
    layout->body = bytes_left(&reader);
    return !reader.failed && words[0] == 0 && words[1] == HEADER_WORDS_AFTER_COUNT &&
           words[2] == 0 && words[3] > 0 && words[4] == 0;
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

static void read_memory_map(struct reading *reading, const struct layout *layout,
                            struct address_space *space)
{
    struct byte_reader reader = byte_reader_of(layout->body, layout->big_endian);
    for (struct record record; next_record(&reader, layout->word_size, &record);)
        continue;
    struct slice text = bytes_left(&reader);
    if (reader.failed)
        reading_note_damage(reading, "it ends among the samples, so later ones and the memory map "
                                     "are lost; the program may not have exited normally");
    else if (text.size && !slice_ends_with(text, "\n"))
        reading_note_damage(reading, "it ends inside the memory map");
    memory_map_read(reading, text, space);
}

static void locate_stack(struct reading *reading, const struct address_space *space,
                         struct byte_reader addresses, size_t word_size, id_vector *locations)
{
    locations->count = 0;
    uint64_t leaf = 0;
    for (size_t depth = 0; bytes_remain(&addresses); depth++) {
        uint64_t address = read_word(&addresses, word_size);
        if (depth == 0)
            leaf = address;
        else if (depth == 1 && address == leaf)
            continue; /* the signal's context and the unwinder both gave it */
        vector_push(locations, address_space_locate(space, reading->recording, reading->input,
                                                    address, depth ? LOCATION_RETURN : 0));
    }
}

static struct error *add_sample(struct reading *reading, uint64_t count, struct id_list locations)
{
    struct sample sample = {0};
    TRY(reading_intern_stack(reading, locations, &sample.stack));
    uint32_t index = input_intern_sample(reading->input, sample);
    vector_foreach (column, &reading->input->columns) {
        int64_t value;
        if (__builtin_mul_overflow(count, column->period, &value))
            return overflow_error();
        TRY(column_add(column, index, value, (int64_t)count));
    }
    return NULL;
}

static struct error *add_columns(struct reading *reading, const struct layout *layout)
{
    struct input *input = reading->input;
    size_t samples;
    TRY(reading_add_column(reading, "samples", "count", &samples));
    TRY(reading_add_column(reading, "cpu", "nanoseconds", &input->default_column));
    if (__builtin_mul_overflow(layout->period, NANOSECONDS_PER_MICROSECOND,
                               &input->facts.timer_period))
        return overflow_error();
    input->columns.items[samples].period = 1;
    input->columns.items[input->default_column].period = input->facts.timer_period;
    return NULL;
}

static struct error *read_profile(struct reading *reading)
{
    struct layout layout;
    find_layout(reading->bytes, &layout);
    struct facts *facts = &reading->input->facts;
    facts->producer = PRODUCER_GPERFTOOLS;
    facts->stacks = STACKS_UNWOUND;
    facts->has_handler_frames = true;
    TRY(add_columns(reading, &layout));

    CLEANUP(address_space_deinit) struct address_space space = {0};
    read_memory_map(reading, &layout, &space);

    AUTO_VECTOR id_vector locations = {0};
    size_t deepest = 0;
    struct byte_reader reader = byte_reader_of(layout.body, layout.big_endian);
    for (struct record record; next_record(&reader, layout.word_size, &record);) {
        TRY(reading_checkpoint(reading, reader.next));
        locate_stack(reading, &space, byte_reader_of(record.addresses, layout.big_endian),
                     layout.word_size, &locations);
        TRY(add_sample(reading, record.count, id_list_of(&locations)));
        deepest = MAX(deepest, locations.count);
    }
    bool is_old = deepest == OLD_DEPTH_LIMIT || deepest == OLD_DEPTH_LIMIT + 1;
    facts->depth_limit = is_old ? OLD_DEPTH_LIMIT : DEPTH_LIMIT;
    return NULL;
}

const struct format gperftools_cpu_format = {
    .name = "gperftools CPU profile",
    .recognize = recognize,
    .read = read_profile,
};
