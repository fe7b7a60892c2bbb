/* Folded stacks, as flame graphs are made from: "root;caller;leaf count" on each line.
 * A differential file, as difffolded.pl writes it, has two counts: before and after. */
#include <math.h>

#include "formats/folded_trailer.h"
#include "formats/fractions.h"
#include "formats/lines.h"

enum {
    MOST_COLUMNS = 2,
    LINES_TO_RECOGNIZE = 100,
    LARGEST_EXPONENT = 400,
};

struct parser {
    struct reading *reading;
    fraction_vector values[MOST_COLUMNS];
    id_vector location_of_name; /* by string: 1 + its location, or 0 */
    id_vector stack;
};

static void parser_deinit(struct parser *parser)
{
    for (size_t i = 0; i < MOST_COLUMNS; i++)
        vector_deinit(&parser->values[i]);
    vector_deinit(&parser->location_of_name);
    vector_deinit(&parser->stack);
}

/* Appends the digits at the start of `text` to `number`, and counts them. */
static size_t take_digits(struct slice *text, long double *number)
{
    size_t count = 0;
    for (; count < text->size && is_digit(text->data[count]); count++)
        *number = *number * 10 + (text->data[count] - '0');
    *text = slice_skip(*text, count);
    return count;
}

static bool take_sign(struct slice *text)
{
    return !slice_take_prefix(text, "+") && slice_take_prefix(text, "-");
}

/* Unlike strtold, this needs no NUL, ignores the locale, and takes no "inf" or "0x1". */
static bool parse_count(struct slice text, long double *count)
{
    bool is_negative = slice_take_prefix(&text, "-");
    long double digits = 0;
    size_t whole = take_digits(&text, &digits);
    size_t decimals = slice_take_prefix(&text, ".") ? take_digits(&text, &digits) : 0;
    long double exponent = 0;
    if (slice_take_prefix(&text, "e") || slice_take_prefix(&text, "E")) {
        bool is_small = take_sign(&text);
        if (take_digits(&text, &exponent) == 0 || exponent > LARGEST_EXPONENT)
            return false;
        exponent = is_small ? -exponent : exponent;
    }
    if (exponent != decimals)
        digits *= powl(10, exponent - decimals);
    *count = is_negative ? -digits : digits;
    return text.size == 0 && whole + decimals > 0;
}

/* Takes the count off the end of a line. A blank must precede it, even if the stack is empty. */
static bool take_count(struct slice *line, long double *count)
{
    struct slice stack = *line;
    struct slice word = slice_take_last_word(&stack);
    if (stack.size == 0 || !parse_count(word, count))
        return false;
    *line = stack;
    return true;
}

static size_t count_columns(struct slice line)
{
    size_t columns = 0;
    for (long double count; columns < MOST_COLUMNS && take_count(&line, &count);)
        columns++;
    return columns;
}

/* A '#' alone does not make a comment, as the names of JavaScript's private methods start with one.
 * If the line ends in a count, it is a comment only if it starts with "# " or "##". */
static bool is_comment(struct slice line)
{
    line = slice_trim_start(line);
    return slice_starts_with(line, "#") &&
           (count_columns(line) == 0 || is_blank(line.data[1]) || line.data[1] == '#');
}

/* Whether each line has two counts. A name can end in a number too, so a single line with only one
 * count means one column, unless that is a last line that was cut short. */
static bool has_two_columns(const struct reading *reading)
{
    size_t lines = 0;
    struct slice text = reading->bytes;
    for (struct slice line; lines_take(&text, &line);) {
        if (is_comment(line))
            continue;
        if (count_columns(line) < MOST_COLUMNS)
            return lines > 2 && line_is_unfinished(reading, line);
        lines++;
    }
    return true;
}

/* Drops the suffixes by which FlameGraph's scripts mark kernel, inlined and JIT code. */
static struct slice without_annotation(struct slice name)
{
    if (slice_ends_with(name, "]"))
        (void)(slice_take_suffix(&name, "_[k]") || slice_take_suffix(&name, "_[i]") ||
               slice_take_suffix(&name, "_[j]"));
    return name;
}

static uint32_t locate_name(struct parser *parser, struct slice text)
{
    struct recording_builder *builder = parser->reading->builder;
    uint32_t name = builder_intern_string(builder, text);
    vector_extend(&parser->location_of_name, (size_t)name + 1);
    uint32_t *known = &parser->location_of_name.items[name];
    if (*known == 0)
        *known = 1 + builder_intern_named_location(builder, (struct given_function){.name = name});
    return *known - 1;
}

static struct error *intern_stack(struct parser *parser, struct slice names, uint32_t *stack)
{
    parser->stack.count = 0;
    while (names.size) {
        const char *separator = memrchr(names.data, ';', names.size);
        struct slice name = separator ? slice_between(separator + 1, slice_end(names)) : names;
        names = slice_between(names.data, separator ? separator : names.data);
        name = without_annotation(slice_trim(name));
        if (name.size)
            vector_push(&parser->stack, locate_name(parser, name));
    }
    return builder_intern_stack(parser->reading->builder, id_list_of(&parser->stack), stack);
}

static struct error *read_line(void *context, struct slice line)
{
    struct parser *parser = context;
    struct input *input = parser->reading->input;
    if (is_comment(line))
        return NULL;
    size_t columns = input->columns.count;
    long double counts[MOST_COLUMNS];
    struct slice names = line;
    for (size_t i = columns; i-- > 0;) {
        if (!take_count(&names, &counts[i]))
            return line_reject(parser->reading, line, "a stack, a space and a count");
    }
    struct sample sample = {0};
    TRY(intern_stack(parser, names, &sample.stack));
    uint32_t index = builder_intern_sample(parser->reading->builder, sample);
    for (size_t i = 0; i < columns; i++)
        fractions_add(&parser->values[i], index, counts[i]);
    return NULL;
}

static struct error *read_folded(struct reading *reading)
{
    struct input *input = reading->input;
    bool is_comparison = has_two_columns(reading);
    if (is_comparison)
        TRY(builder_add_column(reading->builder, "before", "count", &input->default_column));
    TRY(builder_add_column(reading->builder, is_comparison ? "after" : "count", "count",
                           &input->default_column));
    CLEANUP(parser_deinit) struct parser parser = {.reading = reading};
    TRY(lines_read(reading, reading->bytes, read_line, &parser));
    for (size_t i = 0; i < input->columns.count; i++) {
        TRY(fractions_store(&parser.values[i], &input->columns.items[i]));
        TRY(folded_trailer_read(reading, &input->columns.items[i]));
    }
    return NULL;
}

/* Whether some semicolon is directly followed by a name. In prose and source code, a blank or the
 * end of the line follows it. */
static bool looks_like_stack(struct slice names)
{
    for (struct slice name; slice_take_field(&names, ';', &name) && names.size;) {
        if (name.size && !is_blank(*names.data))
            return true;
    }
    return false;
}

/* Whether this could be a stack of one function: a single word that is not a number and does not
 * end like "total:", or several words that end in a parameter list or "(file:line)". */
static bool looks_like_function(struct slice name)
{
    struct slice word;
    struct slice rest = name;
    if (!slice_take_word(&rest, &word))
        return true;
    if (is_digit(*word.data) && !slice_starts_with(word, "0x"))
        return false;
    if (rest.size)
        return slice_ends_with(name, ")") || slice_ends_with(name, ") const");
    return !strchr(":,=", slice_end(word)[-1]);
}

/* Many logs have lines that end in a number too. So either every line must be one function with a
 * count, or else at least half must have a count and some must hold a stack. */
static bool recognize_folded(struct slice bytes)
{
    size_t lines = 0;
    size_t counted = 0;
    size_t stacks = 0;
    size_t functions = 0;
    for (struct slice line; lines < LINES_TO_RECOGNIZE && lines_take(&bytes, &line);) {
        if (memchr(line.data, '\0', line.size))
            return false;
        if (is_comment(line))
            continue;
        lines++;
        long double count;
        if (!take_count(&line, &count))
            continue;
        take_count(&line, &count);
        counted++;
        if (looks_like_stack(line))
            stacks++;
        else if (looks_like_function(slice_trim(line)))
            functions++;
    }
    if (stacks == 0)
        return lines > 0 && functions == lines;
    return 2 * counted >= lines && 2 * (stacks + functions) >= counted;
}

const struct format folded_format = {"folded stacks", recognize_folded, read_folded};
