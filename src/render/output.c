#include "render/output.h"

#include <errno.h>
#include <math.h>
#include <poll.h>
#include <unistd.h>

#include "base/interrupt.h"
#include "base/memory.h"
#include "render/text.h"

enum { FLUSH_BYTES = 1 << 18, STALLED_READER_MILLISECONDS = 1000, CONTINUATION_INDENT = 2 };

#define HOT_SHARE 0.10
#define WARM_SHARE 0.01

static const char *const escape_codes[] = {
    [STYLE_HEADING] = "1", [STYLE_FAINT] = "2", [STYLE_HOT] = "1;31", [STYLE_WARM] = "33",
    [STYLE_GOOD] = "32",   [STYLE_BAD] = "31",  [STYLE_OWN] = "1;36",
};

void output_deinit(struct output *output)
{
    buffer_deinit(&output->text);
    error_destroy(output->error);
}

void output_format(struct output *output, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    buffer_vformat(&output->text, format, arguments);
    va_end(arguments);
}

void output_styled(struct output *output, enum style style, const char *text)
{
    bool is_styled = output->has_color && style != STYLE_PLAIN && text[0];
    if (is_styled)
        output_format(output, "\033[%sm", escape_codes[style]);
    text_add_printable(&output->text, slice_of(text));
    if (is_styled)
        output_format(output, "\033[0m");
}

void output_line(struct output *output, enum style style, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *line = string_vformat(format, arguments);
    va_end(arguments);
    output_styled(output, style, line);
    buffer_add_byte(&output->text, '\n');
}

void output_lines(struct output *output, const char *const *lines, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (output->fits_width)
            output_paragraph(output, 0, CONTINUATION_INDENT, lines[i]);
        else
            output_line(output, STYLE_PLAIN, "%s", lines[i]);
    }
}

void output_paragraph(struct output *output, size_t column, size_t indent, const char *text)
{
    AUTO_BUFFER struct buffer printable = {0};
    text_add_printable(&printable, slice_of(text));
    struct slice rest = buffer_slice(&printable);
    bool is_first = true;
    for (struct slice word; slice_take_word(&rest, &word); is_first = false) {
        size_t width = text_width(word);
        if (!is_first && column + 1 + width >= output->width) {
            output_format(output, "\n%*s", (int)indent, "");
            column = indent;
        } else if (!is_first) {
            buffer_add_byte(&output->text, ' ');
            column++;
        }
        buffer_add(&output->text, word);
        column += width;
    }
    buffer_add_byte(&output->text, '\n');
}

void output_indented(struct output *output, size_t indent, const char *text)
{
    buffer_repeat(&output->text, " ", indent);
    output_paragraph(output, indent, indent, text);
}

static struct error *check_interrupt(const struct output *output)
{
    if (!interrupt_pending())
        return NULL;
    struct pollfd reader = {.fd = output->descriptor, .events = POLLOUT};
    bool must_wait = output->is_all_or_nothing && output->has_written &&
                     poll(&reader, 1, STALLED_READER_MILLISECONDS) > 0;
    return must_wait ? NULL : interrupt_check();
}

static struct error *write_text(struct output *output)
{
    for (struct slice rest = buffer_slice(&output->text); rest.size;) {
        TRY(check_interrupt(output));
        ssize_t written = write(output->descriptor, rest.data, rest.size);
        if (written < 0 && errno != EINTR)
            return error_from_errno(ERROR_FAILED, "%s%scannot write",
                                    output->path ? output->path : "", output->path ? ": " : "");
        output->has_written |= written > 0;
        rest = slice_skip(rest, (size_t)MAX(written, 0));
    }
    buffer_clear(&output->text);
    return NULL;
}

bool output_flush(struct output *output)
{
    if (!output->error && output->descriptor >= 0 && output->text.size >= FLUSH_BYTES)
        output->error = write_text(output);
    else if (!output->error && !output->has_written)
        output->error = interrupt_check();
    if (output->error)
        buffer_clear(&output->text);
    return !output->error;
}

struct error *output_finish(struct output *output)
{
    struct error *error = output->error;
    output->error = NULL;
    TRY(error);
    if (output->descriptor >= 0)
        TRY(write_text(output));
    return interrupt_check();
}

enum style style_of_share(double share)
{
    if (fabs(share) >= HOT_SHARE)
        return STYLE_HOT;
    return fabs(share) >= WARM_SHARE ? STYLE_WARM : STYLE_PLAIN;
}
