/* Time spent waiting, as C++, Java and Go's mutex and block profiles give it: attributes, and then
 * "delay count @ addresses" for each stack. */
#include "formats/legacy/embedded.h"
#include "formats/lines.h"
#include "profile/units.h"

enum { CONTENTIONS_COLUMN, DELAY_COLUMN };

struct parser {
    struct stack_reader *stacks;
    uint64_t period;
    uint64_t cycles_per_second; /* 0 if delays are not in cycles */
};

static bool read_attribute(struct parser *parser, struct slice line)
{
    struct reading *reading = parser->stacks->reading;
    struct facts *facts = &reading->input->facts;
    struct slice name;
    if (!slice_find(line, "=") || !slice_take_field(&line, '=', &name))
        return false;
    name = slice_trim(name);
    line = slice_trim(line);
    if (slice_equals(name, "resolution"))
        reading->input->columns.items[DELAY_COLUMN].unit =
            builder_intern_string(reading->builder, line);
    if (slice_equals(name, "cycles/second"))
        return slice_to_decimal(line, &parser->cycles_per_second);
    if (slice_equals(name, "sampling period"))
        return slice_to_decimal(line, &parser->period);
    if (slice_equals(name, "discarded samples"))
        return slice_to_decimal(line, &facts->lost_samples);
    uint64_t milliseconds;
    if (slice_equals(name, "ms since reset"))
        return slice_to_decimal(line, &milliseconds) &&
               !__builtin_mul_overflow(milliseconds, NANOSECONDS_PER_MILLISECOND, &facts->duration);
    return true;
}

static struct error *add_row(struct parser *parser, uint64_t delay, uint64_t count)
{
    struct column *columns = parser->stacks->reading->input->columns.items;
    uint64_t period = MAX(parser->period, 1);
    int64_t contentions;
    int64_t total_delay;
    if (__builtin_mul_overflow(count, period, &contentions) ||
        __builtin_mul_overflow(delay, period, &total_delay))
        return overflow_error();
    if (parser->cycles_per_second) {
        double nanoseconds =
            (double)total_delay / ((double)parser->cycles_per_second / NANOSECONDS_PER_SECOND);
        if (nanoseconds >= (double)INT64_MAX)
            return overflow_error();
        total_delay = (int64_t)nanoseconds;
    }
    uint32_t sample;
    TRY(stack_reader_finish(parser->stacks, (struct sample){0}, &sample));
    TRY(column_add(&columns[CONTENTIONS_COLUMN], sample, contentions, (int64_t)count));
    return column_add(&columns[DELAY_COLUMN], sample, total_delay, (int64_t)count);
}

static struct error *read_line(void *context, struct slice line)
{
    struct parser *parser = context;
    struct slice rest = line;
    uint64_t delay;
    uint64_t count;
    if (line_take_token(&rest, "#") || read_attribute(parser, line))
        return NULL;
    if (!line_take_number(&rest, &delay) || !line_take_number(&rest, &count) ||
        !stack_reader_push_row(parser->stacks, rest))
        return line_reject(parser->stacks->reading, line, "\"DELAY COUNT @ ADDRESSES\"");
    return add_row(parser, delay, count);
}

static bool take_header(struct slice *text)
{
    struct slice line;
    return lines_take_content(text, &line) &&
           (slice_starts_with(line, "--- contentionz ") || slice_starts_with(line, "--- mutex:") ||
            slice_starts_with(line, "--- contention:"));
}

static struct error *read_contention(struct stack_reader *stacks, struct slice text)
{
    struct reading *reading = stacks->reading;
    size_t *last = &reading->input->default_column;
    TRY(builder_add_column(reading->builder, "contentions", "count", last));
    TRY(builder_add_column(reading->builder, "delay", "nanoseconds", last));
    take_header(&text);
    if (stacks->style != ADDRESSES_JAVA_FRAMES)
        text = stack_reader_take_map(stacks, text);
    TRY(lines_read(reading, text, read_line, &(struct parser){.stacks = stacks}));
    stack_reader_describe(stacks, 0);
    reading->input->facts.has_lock_frames = reading->input->facts.stacks != STACKS_RUNTIME;
    return NULL;
}

static bool recognize(struct slice bytes)
{
    return take_header(&bytes);
}

static struct error *read_alone(struct reading *reading)
{
    return embedded_read_alone(&embedded_contention, reading);
}

const struct embedded_format embedded_contention = {recognize, read_contention};
const struct format contention_format = {"contention profile", recognize, read_alone};
