#include "formats/lines.h"

enum { QUOTED_BYTES = 60 };

bool lines_take_content(struct slice *text, struct slice *line)
{
    while (lines_take(text, line)) {
        *line = slice_trim_start(*line);
        if (!slice_starts_with(*line, "#"))
            return true;
    }
    return false;
}

static struct error *add_line_number(const struct reading *reading, struct slice line,
                                     struct error *error)
{
    if (error->kind != ERROR_INPUT)
        return error;
    struct error *numbered = reading_error_at_line(reading, line.data, "%s", error->message);
    error_destroy(error);
    return numbered;
}

static bool is_all_zeros(struct slice bytes)
{
    return bytes.data[0] == '\0' && memcmp(bytes.data, bytes.data + 1, bytes.size - 1) == 0;
}

bool starts_zeroed_block(struct slice text)
{
    enum { SHORTEST_BLOCK = 16 };
    return text.size >= SHORTEST_BLOCK && is_all_zeros(slice_head(text, SHORTEST_BLOCK));
}

static const char *find_zeroed_block(struct slice text)
{
    for (const char *nul; text.size && (nul = memchr(text.data, '\0', text.size));) {
        text = slice_between(nul, slice_end(text));
        if (starts_zeroed_block(text))
            return nul;
        text = slice_skip(text, 1);
    }
    return NULL;
}

/* The next lines of `text`: about LEAVE_BEHIND_BYTES of them. */
static struct slice take_block(struct slice *text)
{
    struct slice rest = slice_skip(*text, LEAVE_BEHIND_BYTES);
    struct slice line;
    slice_take_field(&rest, '\n', &line);
    struct slice block = slice_head(*text, text->size - rest.size);
    *text = rest;
    return block;
}

struct error *lines_read(struct reading *reading, struct slice text, line_handler *handle,
                         void *context)
{
    for (const char *mark = text.data; text.size;) {
        struct slice block = take_block(&text);
        const char *zeroed = find_zeroed_block(block);
        if (zeroed && !is_all_zeros(slice_between(zeroed, slice_end(reading->bytes))))
            return reading_error_at_line(
                reading, zeroed,
                "the file is damaged: a block of it is NUL bytes, as after a crash of the machine");
        if (zeroed) {
            reading_note_damage(reading, "its end is NUL bytes, as after a crash of the machine");
            const char *last_break = memrchr(block.data, '\n', (size_t)(zeroed - block.data));
            block = slice_between(block.data, last_break ? last_break : block.data);
            text.size = 0;
        }
        for (struct slice line; lines_take(&block, &line);) {
            struct error *error = handle(context, line);
            if (UNLIKELY(error))
                return add_line_number(reading, line, error);
        }
        TRY(reading_advance(reading, &mark, text.data));
    }
    return NULL;
}

bool line_is_unfinished(const struct reading *reading, struct slice line)
{
    return !slice_find(slice_between(slice_end(line), slice_end(reading->bytes)), "\n");
}

struct error *line_reject(struct reading *reading, struct slice line, const char *expected)
{
    if (line_is_unfinished(reading, line)) {
        reading_note_damage(reading, "the file ends in the middle of a line, which is left out");
        return NULL;
    }
    line = slice_trim_start(line);
    return error_create(ERROR_INPUT, "expected %s, but found \"%.*s%s\"", expected,
                        SLICE_PRINTF(slice_head(line, QUOTED_BYTES)),
                        line.size > QUOTED_BYTES ? "..." : "");
}

uint32_t take_line_number(struct slice *text)
{
    const char *colon = text->size ? memrchr(text->data, ':', text->size) : NULL;
    if (!colon)
        return 0;
    struct slice digits = slice_between(colon + 1, slice_end(*text));
    bool is_unknown = slice_take_prefix(&digits, "-"); /* Java's mark of a native method */
    uint64_t number;
    if (!slice_to_decimal(digits, &number) || number > UINT32_MAX)
        return 0;
    *text = slice_between(text->data, colon);
    return is_unknown ? 0 : (uint32_t)number;
}

bool line_take_token(struct slice *line, const char *token)
{
    *line = slice_trim_start(*line);
    return slice_take_prefix(line, token);
}

bool line_take_number(struct slice *line, uint64_t *number)
{
    *line = slice_trim_start(*line);
    return slice_take_decimal(line, number);
}
