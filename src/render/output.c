#include "render/output.h"

#include <math.h>

#include "base/interrupt.h"
#include "base/memory.h"
#include "base/output_file.h"
#include "render/text.h"

enum { FLUSH_BYTES = 1 << 18 };

#define HOT_SHARE 0.10
#define WARM_SHARE 0.01

static const char *const escape_codes[] = {
    [STYLE_HEADING] = "1", [STYLE_FAINT] = "2", [STYLE_HOT] = "1;31",
    [STYLE_WARM] = "33",   [STYLE_GOOD] = "32", [STYLE_BAD] = "31",
};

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

struct error *output_flush(struct output *output)
{
    if (output->descriptor >= 0 && output->text.size >= FLUSH_BYTES) {
        struct error *error = descriptor_write(output->descriptor, buffer_slice(&output->text));
        buffer_clear(&output->text);
        return output->path ? error_context(error, "%s", output->path) : error;
    }
    return interrupt_check();
}

enum style style_of_share(double share)
{
    if (fabs(share) >= HOT_SHARE)
        return STYLE_HOT;
    return fabs(share) >= WARM_SHARE ? STYLE_WARM : STYLE_PLAIN;
}
