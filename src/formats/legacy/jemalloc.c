/* jemalloc's heap profile: totals, and then each stack on a line with its counts below it, for all
 * threads ("t*:") and for each one ("t0:"). */
#include "formats/legacy/allocations.h"
#include "formats/legacy/embedded.h"
#include "formats/lines.h"

enum { DEPTH_LIMIT = 128 };

struct parser {
    struct stack_reader *stacks;
    uint64_t rate;
    bool awaits_counts;
};

static bool take_header(struct slice *text, uint64_t *rate)
{
    struct slice line;
    return lines_take_content(text, &line) && slice_take_prefix(&line, "heap_v2/") &&
           slice_to_decimal(line, rate);
}

static bool parse_counts(struct slice line, struct heap_counts *counts)
{
    return line_take_token(&line, "t*:") && heap_counts_take(&line, counts);
}

static struct error *read_line(void *context, struct slice line)
{
    struct parser *parser = context;
    struct reading *reading = parser->stacks->reading;
    struct slice rest = line;
    struct heap_counts counts;
    uint64_t thread;
    if (line_take_token(&rest, "#") || line_take_token(&rest, "f:") ||
        (line_take_token(&rest, "t") && slice_take_decimal(&rest, &thread)))
        return NULL;
    if (!parser->awaits_counts) {
        parser->awaits_counts = stack_reader_push_row(parser->stacks, line);
        return parser->awaits_counts ? NULL : line_reject(reading, line, "\"@ ADDRESSES\"");
    }
    if (!parse_counts(line, &counts))
        return line_reject(reading, line, "\"t*: N: BYTES [N: BYTES]\"");
    parser->awaits_counts = false;
    return heap_add_row(parser->stacks, counts, parser->rate);
}

static struct error *read_jemalloc(struct stack_reader *stacks, struct slice text)
{
    struct reading *reading = stacks->reading;
    struct parser parser = {.stacks = stacks};
    struct slice line = text;
    struct heap_counts totals;
    if (!take_header(&text, &parser.rate) || !lines_take_content(&text, &line) ||
        !parse_counts(line, &totals))
        return reading_error_at_line(reading, line.data, "expected the totals, after \"t*:\"");
    stacks->style = ADDRESSES_AFTER_LEAF;
    TRY(heap_add_columns(reading, totals, parser.rate, false));
    TRY(stack_reader_read_rows(stacks, text, read_line, &parser));
    reading->input->facts.producer = PRODUCER_JEMALLOC;
    reading->input->facts.has_allocator_frames = true;
    stack_reader_describe(stacks, DEPTH_LIMIT);
    if (!stacks->has_map)
        reading_note_damage(reading, "it ends before its memory map");
    return NULL;
}

static bool recognize(struct slice bytes)
{
    uint64_t rate;
    return take_header(&bytes, &rate);
}

static struct error *read_alone(struct reading *reading)
{
    return embedded_read_alone(&embedded_jemalloc, reading);
}

const struct embedded_format embedded_jemalloc = {recognize, read_jemalloc};
const struct format jemalloc_format = {"jemalloc heap profile", recognize, read_alone};
