/* Java's heapz and contentionz: attributes, rows whose frames are numbers, and then their names. */
#include "formats/legacy/allocations.h"
#include "formats/legacy/embedded.h"
#include "formats/lines.h"

enum { HEAP_SAMPLING_RATE = 524288 };

static bool take_heap_header(struct slice *text)
{
    struct slice line;
    return lines_take_content(text, &line) && slice_starts_with(line, "--- heapz ");
}

static struct error *read_heap_row(void *context, struct slice line)
{
    struct stack_reader *stacks = context;
    struct slice rest = line;
    struct heap_counts counts = {0};
    if (line_take_token(&rest, "#") || slice_find(line, "="))
        return NULL;
    if (!line_take_number(&rest, &counts.in_use.bytes) ||
        !line_take_number(&rest, &counts.in_use.objects) || !stack_reader_push_row(stacks, rest))
        return line_reject(stacks->reading, line, "\"BYTES COUNT @ FRAMES\"");
    return heap_add_row(stacks, counts, HEAP_SAMPLING_RATE);
}

static const char *find_names(struct slice text)
{
    for (struct slice line; lines_take_content(&text, &line);) {
        if (slice_starts_with(line, "0x"))
            return line.data;
    }
    return slice_end(text);
}

static struct error *read_java_text(struct reading *reading)
{
    CLEANUP(stack_reader_deinit)
    struct stack_reader stacks = {.reading = reading, .style = ADDRESSES_JAVA_FRAMES};
    const char *names = find_names(reading->bytes);
    TRY(address_names_read_java(&stacks.names, reading,
                                slice_between(names, slice_end(reading->bytes))));
    struct slice text = slice_between(reading->bytes.data, names);
    struct slice rows = text;
    if (!take_heap_header(&rows))
        return embedded_contention.read(&stacks, text);
    TRY(heap_add_columns(reading, (struct heap_counts){0}, HEAP_SAMPLING_RATE, true));
    TRY(lines_read(reading, rows, read_heap_row, &stacks));
    stack_reader_describe(&stacks, 0);
    return NULL;
}

static bool recognize(struct slice bytes)
{
    bool is_contention = embedded_contention.recognize(bytes);
    if (!take_heap_header(&bytes) && !is_contention)
        return false;
    for (struct slice line; lines_take_content(&bytes, &line) && slice_find(line, "=");) {
        if (line_take_token(&line, "format") && line_take_token(&line, "="))
            return line_take_token(&line, "java");
    }
    return false;
}

const struct format java_text_format = {"Java profile", recognize, read_java_text};
