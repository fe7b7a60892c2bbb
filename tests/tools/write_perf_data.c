/* Assembles a perf.data file from a script on standard input, for tests that need exact answers.
 *
 * Usage: write_perf_data [pipe] [big-endian] [compressed] [unfinished] <SCRIPT >FILE
 *
 *     event TYPE CONFIG ID SAMPLE_TYPE READ_FORMAT REGISTER_MASK MAX_STACK BRANCH_SAMPLE_TYPE
 *     frequency HERTZ                 for the events that follow, instead of a period of 1
 *     all-user                        the events that follow exclude the kernel
 *     switch-events                   the events that follow have the flag context_switch
 *     feature NUMBER FIELD...         in ascending order
 *     record TYPE MISC FIELD...
 *     bytes FIELD...                  data between records
 *
 * A field is a number of 64 bits, u32:N, u16:N, hex:DIGITS, file:PATH, or text:TEXT, which is
 * padded with NULs to whole words and has a space for each "~". */
#include <linux/perf_event.h>
#include <stdio.h>
#include <unistd.h>
#include <zstd.h>

#include "base/file.h"
#include "base/memory.h"
#include "formats/perf/events.h"

enum {
    FILE_HEADER_BYTES = 104,
    SECTION_BYTES = 16,
    ATTR_BYTES = PERF_ATTR_SIZE_VER5,
    COMPRESSED_PIECE_BYTES = 37, /* so that records straddle the pieces */
    MOST_FEATURES = 64,
};

struct writer {
    bool is_pipe;
    bool big_endian;
    bool is_compressed;
    bool is_unfinished;
    uint64_t frequency;
    bool excludes_kernel;
    bool records_switches;
    struct buffer ids;
    struct buffer attrs;
    struct buffer data;
    struct buffer features[MOST_FEATURES];
};

static void add_number(const struct writer *writer, struct buffer *out, uint64_t value, size_t size)
{
    for (size_t i = 0; i < size; i++)
        buffer_add_byte(out, (char)(value >> 8 * (writer->big_endian ? size - 1 - i : i)));
}

static void pad_to(struct buffer *out, size_t size)
{
    while (out->size < size)
        buffer_add_byte(out, '\0');
}

static uint64_t number_of(struct slice word)
{
    AUTO_FREE char *text = slice_copy(word);
    return strtoull(text, NULL, 0);
}

static uint64_t take_number(struct slice *line)
{
    struct slice word;
    return slice_take_word(line, &word) ? number_of(word) : 0;
}

static void add_file(struct buffer *out, struct slice name)
{
    AUTO_FREE char *path = slice_copy(name);
    CLEANUP(contents_deinit) struct contents contents = {0};
    if (contents_map(path, &contents))
        abort();
    buffer_add(out, contents.bytes);
}

static void add_fields(const struct writer *writer, struct buffer *out, struct slice line)
{
    for (struct slice field; slice_take_word(&line, &field);) {
        if (slice_take_prefix(&field, "text:")) {
            size_t end = out->size + (field.size / WORD_BYTES + 1) * WORD_BYTES;
            for (size_t i = 0; i < field.size; i++)
                buffer_add_byte(out, (char)(field.data[i] == '~' ? ' ' : field.data[i]));
            pad_to(out, end);
        } else if (slice_take_prefix(&field, "hex:")) {
            for (uint64_t byte; slice_to_hex(slice_head(field, 2), &byte);
                 field = slice_skip(field, 2))
                buffer_add_byte(out, (char)byte);
        } else if (slice_take_prefix(&field, "file:")) {
            add_file(out, field);
        } else {
            size_t size = slice_take_prefix(&field, "u32:")   ? sizeof(uint32_t)
                          : slice_take_prefix(&field, "u16:") ? sizeof(uint16_t)
                                                              : sizeof(uint64_t);
            add_number(writer, out, number_of(field), size);
        }
    }
}

static void add_record(struct writer *writer, uint64_t type, uint64_t misc, struct slice body)
{
    add_number(writer, &writer->data, type, sizeof(uint32_t));
    add_number(writer, &writer->data, misc, sizeof(uint16_t));
    add_number(writer, &writer->data, RECORD_HEADER_BYTES + body.size, sizeof(uint16_t));
    buffer_add(&writer->data, body);
}

static void add_event(struct writer *writer, struct slice line)
{
    AUTO_BUFFER struct buffer attr = {0};
    add_number(writer, &attr, take_number(&line), sizeof(uint32_t));
    add_number(writer, &attr, ATTR_BYTES, sizeof(uint32_t));
    add_number(writer, &attr, take_number(&line), WORD_BYTES);
    uint64_t id = take_number(&line);
    add_number(writer, &attr, writer->frequency ? writer->frequency : 1, WORD_BYTES);
    add_number(writer, &attr, take_number(&line), WORD_BYTES);
    add_number(writer, &attr, take_number(&line), WORD_BYTES);
    uint64_t flags = 0;
    for (unsigned bit = 0; bit < 64; bit++)
        flags |= (uint64_t)(bit == EVENT_SAMPLE_ID_ALL || bit == EVENT_EXCLUDE_GUEST ||
                            (bit == EVENT_EXCLUDE_KERNEL && writer->excludes_kernel) ||
                            (bit == EVENT_CONTEXT_SWITCH && writer->records_switches) ||
                            (bit == EVENT_FREQUENCY && writer->frequency))
                 << (writer->big_endian ? 63 - bit : bit);
    add_number(writer, &attr, flags, WORD_BYTES);
    uint64_t register_mask = take_number(&line);
    uint64_t max_stack = take_number(&line);
    pad_to(&attr, offsetof(struct perf_event_attr, branch_sample_type));
    add_number(writer, &attr, take_number(&line), WORD_BYTES);
    add_number(writer, &attr, register_mask, WORD_BYTES);
    pad_to(&attr, offsetof(struct perf_event_attr, sample_max_stack));
    add_number(writer, &attr, max_stack, sizeof(uint16_t));
    pad_to(&attr, ATTR_BYTES);

    if (writer->is_pipe) {
        add_number(writer, &attr, id, WORD_BYTES);
        add_record(writer, RECORD_ATTR, 0, buffer_slice(&attr));
        return;
    }
    buffer_add(&writer->attrs, buffer_slice(&attr));
    add_number(writer, &writer->attrs, FILE_HEADER_BYTES + writer->ids.size, WORD_BYTES);
    add_number(writer, &writer->attrs, WORD_BYTES, WORD_BYTES);
    add_number(writer, &writer->ids, id, WORD_BYTES);
}

static void add_line(struct writer *writer, struct slice line)
{
    AUTO_BUFFER struct buffer body = {0};
    if (slice_take_prefix(&line, "event")) {
        add_event(writer, line);
    } else if (slice_take_prefix(&line, "frequency")) {
        writer->frequency = take_number(&line);
    } else if (slice_take_prefix(&line, "switch-events")) {
        writer->records_switches = true;
    } else if (slice_take_prefix(&line, "all-user")) {
        writer->excludes_kernel = true;
    } else if (slice_take_prefix(&line, "bytes")) {
        add_fields(writer, &writer->data, line);
    } else if (slice_take_prefix(&line, "record")) {
        uint64_t type = take_number(&line);
        uint64_t misc = take_number(&line);
        add_fields(writer, &body, line);
        add_record(writer, type, misc, buffer_slice(&body));
    } else if (slice_take_prefix(&line, "feature") && writer->is_pipe) {
        add_fields(writer, &body, line);
        add_record(writer, RECORD_FEATURE, 0, buffer_slice(&body));
    } else if (line.size) {
        struct buffer *feature = &writer->features[take_number(&line) % MOST_FEATURES];
        add_fields(writer, feature, line);
    }
}

static void compress_data(struct writer *writer)
{
    size_t room = ZSTD_compressBound(writer->data.size);
    AUTO_FREE char *bytes = allocate(room, 1);
    struct slice rest = {bytes,
                         ZSTD_compress(bytes, room, writer->data.data, writer->data.size, 1)};
    buffer_clear(&writer->data);
    for (; rest.size; rest = slice_skip(rest, COMPRESSED_PIECE_BYTES))
        add_record(writer, RECORD_COMPRESSED, 0, slice_head(rest, COMPRESSED_PIECE_BYTES));
}

static void add_section(const struct writer *writer, struct buffer *out, size_t offset, size_t size)
{
    add_number(writer, out, offset, WORD_BYTES);
    add_number(writer, out, size, WORD_BYTES);
}

static void add_sections(const struct writer *writer, struct buffer *out)
{
    size_t attrs_offset = FILE_HEADER_BYTES + writer->ids.size;
    add_number(writer, out, ATTR_BYTES + SECTION_BYTES, WORD_BYTES);
    add_section(writer, out, attrs_offset, writer->attrs.size);
    add_section(writer, out, attrs_offset + writer->attrs.size,
                writer->is_unfinished ? 0 : writer->data.size);
    add_section(writer, out, 0, 0);
    uint64_t present = 0;
    for (unsigned i = 0; i < MOST_FEATURES && !writer->is_unfinished; i++)
        present |= (uint64_t)(writer->features[i].size > 0) << i;
    add_number(writer, out, present, WORD_BYTES);
    pad_to(out, FILE_HEADER_BYTES);
    buffer_add(out, buffer_slice(&writer->ids));
    buffer_add(out, buffer_slice(&writer->attrs));
    buffer_add(out, buffer_slice(&writer->data));

    AUTO_BUFFER struct buffer features = {0};
    size_t start = out->size + (size_t)__builtin_popcountll(present) * SECTION_BYTES;
    for (unsigned i = 0; i < MOST_FEATURES; i++) {
        if (present >> i & 1) {
            add_section(writer, out, start + features.size, writer->features[i].size);
            buffer_add(&features, buffer_slice(&writer->features[i]));
        }
    }
    buffer_add(out, buffer_slice(&features));
}

static void writer_deinit(struct writer *writer)
{
    buffer_deinit(&writer->ids);
    buffer_deinit(&writer->attrs);
    buffer_deinit(&writer->data);
    for (size_t i = 0; i < MOST_FEATURES; i++)
        buffer_deinit(&writer->features[i]);
}

int main(int count, char **arguments)
{
    CLEANUP(writer_deinit) struct writer writer = {0};
    for (int i = 1; i < count; i++) {
        writer.is_pipe |= strings_equal(arguments[i], "pipe");
        writer.big_endian |= strings_equal(arguments[i], "big-endian");
        writer.is_compressed |= strings_equal(arguments[i], "compressed");
        writer.is_unfinished |= strings_equal(arguments[i], "unfinished");
    }
    CLEANUP(contents_deinit) struct contents script = {0};
    if (contents_read(STDIN_FILENO, &script))
        abort();
    for (struct slice rest = script.bytes, line; slice_take_line(&rest, &line);)
        add_line(&writer, slice_trim(line));
    if (writer.is_compressed)
        compress_data(&writer);

    AUTO_BUFFER struct buffer out = {0};
    buffer_add_text(&out, writer.big_endian ? "2ELIFREP" : "PERFILE2");
    add_number(&writer, &out, writer.is_pipe ? SECTION_BYTES : FILE_HEADER_BYTES, WORD_BYTES);
    if (writer.is_pipe)
        buffer_add(&out, buffer_slice(&writer.data));
    else
        add_sections(&writer, &out);
    return fwrite(out.data, 1, out.size, stdout) == out.size ? EXIT_SUCCESS : EXIT_FAILURE;
}
