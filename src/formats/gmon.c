/* gmon.out, as a program built with -pg writes it: a histogram of the program counter, and the
 * number of calls along each arc. */
#include <ctype.h>

#include "base/byte_reader.h"
#include "formats/format.h"
#include "profile/units.h"

enum {
    VERSION = 1,
    BSD_VERSION = 0x51879,
    SPARE_HEADER_BYTES = 12,
    DIMENSION_BYTES = 16,
    SLOT_BYTES = 2,      /* gprof divides the program's code into slots of this size */
    PIECES_PER_BIN = 16, /* a bin's ticks are spread over at most this many of its slots */
};

enum record_tag { TAG_HISTOGRAM, TAG_ARC, TAG_BASIC_BLOCKS };
enum { SAMPLES_COLUMN, TIME_COLUMN };

struct histogram {
    uint64_t low;
    uint64_t high;
    uint32_t bin_count;
    uint32_t ticks_per_second;
    struct byte_reader bins; /* fewer than bin_count if the file ends among them */
};

struct call_arc {
    uint64_t from;
    uint64_t self;
    int64_t calls;
};

/* The records of the file, as parsed with one guess at the size of a pointer. */
struct records {
    VECTOR(struct histogram) histograms;
    VECTOR(struct call_arc) arcs;
    const char *end;   /* where the valid records end */
    const char *fault; /* what is wrong with the record at `end`, or NULL */
    bool is_cut;
};

static void records_deinit(struct records *records)
{
    vector_deinit(&records->histograms);
    vector_deinit(&records->arcs);
}

static const char *parse_histogram(struct byte_reader *reader, size_t pointer_size,
                                   struct records *records)
{
    struct histogram histogram = {0};
    histogram.low = read_word(reader, pointer_size);
    histogram.high = read_word(reader, pointer_size);
    histogram.bin_count = read_u32(reader);
    histogram.ticks_per_second = read_u32(reader);
    struct slice dimension = read_bytes(reader, DIMENSION_BYTES);
    if (reader->failed)
        return NULL;
    if (histogram.low > histogram.high || histogram.ticks_per_second == 0 ||
        histogram.ticks_per_second > NANOSECONDS_PER_SECOND ||
        !isalpha((unsigned char)dimension.data[0]))
        return "a histogram has an impossible range, rate or unit";
    struct slice bins = slice_head(bytes_left(reader), histogram.bin_count * sizeof(uint16_t));
    histogram.bins = byte_reader_of(bins, reader->big_endian);
    vector_push(&records->histograms, histogram);
    records->end = bins.data;
    read_array(reader, histogram.bin_count, sizeof(uint16_t));
    return NULL;
}

static void parse_arc(struct byte_reader *reader, size_t pointer_size, size_t count_size,
                      struct records *records)
{
    struct call_arc arc = {0};
    arc.from = read_word(reader, pointer_size);
    arc.self = read_word(reader, pointer_size);
    arc.calls = (int64_t)(read_word(reader, count_size) & INT64_MAX);
    if (!reader->failed)
        vector_push(&records->arcs, arc);
}

static struct records parse_records(struct byte_reader reader, size_t pointer_size)
{
    struct records records = {.end = reader.next};
    while (bytes_remain(&reader) && !records.fault) {
        uint8_t tag = read_u8(&reader);
        if (tag == TAG_HISTOGRAM)
            records.fault = parse_histogram(&reader, pointer_size, &records);
        else if (tag == TAG_ARC)
            parse_arc(&reader, pointer_size, sizeof(uint32_t), &records);
        else if (tag == TAG_BASIC_BLOCKS)
            read_array(&reader, read_u32(&reader), 2 * pointer_size);
        else
            records.fault = "a record is of no known kind";
        if (!records.fault && !reader.failed)
            records.end = reader.next;
    }
    records.is_cut = reader.failed;
    return records;
}

/* The file does not state the size of a pointer, so take the one that explains more of it. */
static struct records parse_likelier_records(struct byte_reader reader)
{
    struct records wide = parse_records(reader, sizeof(uint64_t));
    struct records narrow = parse_records(reader, sizeof(uint32_t));
    bool is_narrow = narrow.end > wide.end;
    records_deinit(is_narrow ? &wide : &narrow);
    return is_narrow ? narrow : wide;
}

static int compare_histograms(const void *first, const void *second)
{
    const struct histogram *a = first;
    const struct histogram *b = second;
    return a->low != b->low ? COMPARE(a->low, b->low) : COMPARE(a->high, b->high);
}

static struct error *check_sorted_histograms(const struct reading *reading,
                                             const struct records *records)
{
    for (size_t i = 1; i < records->histograms.count; i++) {
        const struct histogram *histogram = &records->histograms.items[i];
        const struct histogram *previous = histogram - 1;
        if (histogram->ticks_per_second != previous->ticks_per_second)
            return reading_error_at_byte(reading, histogram->bins.next,
                                         "two histograms were sampled at different rates");
        if (histogram->low < previous->high && compare_histograms(histogram, previous) != 0)
            return reading_error_at_byte(reading, histogram->bins.next,
                                         "two histograms overlap in part");
    }
    return NULL;
}

static struct error *describe_input(struct reading *reading, const struct records *records)
{
    struct input *input = reading->input;
    size_t column;
    TRY(builder_add_column(reading->builder, "samples", "count", &column));
    TRY(builder_add_column(reading->builder, "cpu", "nanoseconds", &input->default_column));
    input->counts_calls = true;
    input->facts.producer = PRODUCER_GPROF;
    input->facts.stacks = STACKS_ARCS;
    input->facts.samples_main_only = true;

    struct module program = {.kind = MODULE_FILE, .offsets = OFFSETS_ELF_ADDRESSES};
    if (records->histograms.count) {
        const struct histogram *first = records->histograms.items;
        program.start = first->low;
        program.end = vector_last(&records->histograms).high;
        input->columns.items[SAMPLES_COLUMN].period = 1;
        input->columns.items[TIME_COLUMN].period = NANOSECONDS_PER_SECOND / first->ticks_per_second;
    }
    input->main_module = builder_intern_module(reading->builder, &program);
    return NULL;
}

static uint32_t locate(struct reading *reading, uint64_t address, unsigned flags)
{
    struct location location = {
        .offset = address,
        .module = reading->input->main_module,
        .flags = flags,
    };
    return builder_intern_location(reading->builder, location);
}

/* Adds the value of `ticks` / `pieces` ticks to the sample. If that would not be a whole number,
 * the column's scale is raised first, so that nothing is rounded. */
static struct error *add_piece(struct column *column, uint32_t sample, int64_t ticks,
                               int64_t pieces, int64_t raw_count)
{
    if (column->period % pieces != 0)
        TRY(column_rescale(column, pieces));
    int64_t value;
    if (__builtin_mul_overflow(column->period / pieces, ticks, &value))
        return overflow_error();
    return column_add(column, sample, value, raw_count);
}

/* Spreads a bin's ticks evenly over the slots that it covers, with one sample for each (up to
 * PIECES_PER_BIN), because a bin may straddle two functions. */
static struct error *add_bin(struct reading *reading, uint64_t first_slot, uint64_t slots,
                             uint16_t ticks)
{
    uint64_t pieces = MIN(MAX(slots, 1), PIECES_PER_BIN);
    for (uint64_t piece = 0; piece < pieces; piece++) {
        /* gprof gives a slot to the function that its last byte is in. */
        uint64_t slot = first_slot + piece * (slots / pieces);
        uint32_t location = locate(reading, (slot + 1) * SLOT_BYTES - 1, LOCATION_APPROXIMATE);
        struct sample sample = {0};
        TRY(builder_intern_stack(reading->builder, (struct id_list){&location, 1}, &sample.stack));
        uint32_t index = builder_intern_sample(reading->builder, sample);
        vector_foreach (column, &reading->input->columns)
            TRY(add_piece(column, index, ticks, (int64_t)pieces, piece == 0 ? ticks : 0));
    }
    return NULL;
}

static struct error *add_histogram(struct reading *reading, const struct histogram *histogram)
{
    uint64_t slots = (histogram->high - histogram->low) / SLOT_BYTES;
    struct byte_reader bins = histogram->bins;
    for (size_t bin = 0; bytes_remain(&bins); bin++) {
        TRY(reading_checkpoint(reading, bins.next));
        uint16_t ticks = read_u16(&bins);
        if (ticks == 0)
            continue;
        double slots_per_bin = (double)slots / histogram->bin_count;
        uint64_t start = (uint64_t)(slots_per_bin * (double)bin);
        uint64_t end = (uint64_t)(slots_per_bin * (double)(bin + 1));
        TRY(add_bin(reading, histogram->low / SLOT_BYTES + start, end - start, ticks));
    }
    return NULL;
}

static struct error *add_arc(struct reading *reading, const struct call_arc *recorded)
{
    struct arc arc = {0};
    arc.caller = locate(reading, recorded->from, LOCATION_APPROXIMATE | LOCATION_RETURN);
    arc.callee = locate(reading, recorded->self, 0);
    uint32_t index;
    return input_add_arc(reading->input, arc, recorded->calls, &index);
}

/* Leaves `reader` at the first record, and in the byte order that makes sense of the version. */
static bool open_header(struct slice bytes, struct byte_reader *reader)
{
    if (!slice_take_prefix(&bytes, "gmon"))
        return false;
    for (int big_endian = 0; big_endian <= 1; big_endian++) {
        *reader = byte_reader_of(bytes, big_endian);
        if (read_u32(reader) == VERSION) {
            read_bytes(reader, SPARE_HEADER_BYTES);
            return true;
        }
    }
    return false;
}

/* The layout of 4.4BSD, which MinGW and NuttX write too, has no tags: a header with the histogram's
 * range, its bins, and then arcs. Fails if this guess at the machine is wrong. */
static bool parse_bsd_records(struct byte_reader reader, size_t pointer_size,
                              struct records *records)
{
    const char *start = reader.next;
    struct histogram histogram = {0};
    histogram.low = read_word(&reader, pointer_size);
    histogram.high = read_word(&reader, pointer_size);
    size_t size = read_u32(&reader); /* of the header and the bins */
    uint32_t version = read_u32(&reader);
    histogram.ticks_per_second = read_u32(&reader);
    read_bytes(&reader, SPARE_HEADER_BYTES);
    size_t header_size = (size_t)(reader.next - start);
    if (reader.failed || version != BSD_VERSION || size < header_size ||
        histogram.low > histogram.high || histogram.ticks_per_second == 0 ||
        histogram.ticks_per_second > NANOSECONDS_PER_SECOND)
        return false;
    if (!records)
        return true;
    histogram.bin_count = (uint32_t)((size - header_size) / sizeof(uint16_t));
    histogram.bins = byte_reader_of(
        slice_head(bytes_left(&reader), histogram.bin_count * sizeof(uint16_t)), reader.big_endian);
    vector_push(&records->histograms, histogram);
    read_bytes(&reader, size - header_size);
    while (bytes_remain(&reader))
        parse_arc(&reader, pointer_size, pointer_size, records);
    records->is_cut = reader.failed;
    return true;
}

/* With NULL for `records`, it only tells whether the file has that layout. */
static bool parse_bsd_file(struct slice bytes, struct records *records)
{
    for (unsigned choice = 0; choice < 4; choice++) {
        if (parse_bsd_records(byte_reader_of(bytes, choice & 2), choice & 1 ? 4 : 8, records))
            return true;
    }
    return false;
}

static bool recognize_gmon(struct slice bytes)
{
    struct byte_reader reader;
    return open_header(bytes, &reader) || parse_bsd_file(bytes, NULL);
}

static struct error *read_gmon(struct reading *reading)
{
    struct byte_reader reader;
    CLEANUP(records_deinit) struct records records = {0};
    if (!open_header(reading->bytes, &reader))
        parse_bsd_file(reading->bytes, &records);
    else if (bytes_remain(&reader))
        records = parse_likelier_records(reader);
    else
        return reading_error_at_byte(reading, slice_end(reading->bytes),
                                     "the file ends before its first record");
    if (records.fault)
        return reading_error_at_byte(reading, records.end, "%s", records.fault);
    if (records.is_cut)
        reading_note_damage(reading, "the file ends inside a record, so ticks or calls are lost");

    vector_sort(&records.histograms, compare_histograms);
    TRY(check_sorted_histograms(reading, &records));
    TRY(describe_input(reading, &records));
    vector_foreach (histogram, &records.histograms)
        TRY(add_histogram(reading, histogram));
    vector_foreach (arc, &records.arcs)
        TRY(add_arc(reading, arc));
    return NULL;
}

const struct format gmon_format = {"gmon", recognize_gmon, read_gmon};
