#include "shell/messages.h"

#include <stdio.h>

#include "base/memory.h"
#include "render/text.h"

enum { LONGEST_MESSAGE = 2000 };

static VPRINTF_LIKE(2) void print_message(const char *prefix, const char *format, va_list arguments)
{
    AUTO_FREE char *message = string_vformat(format, arguments);
    AUTO_BUFFER struct buffer line = {0};
    text_add_shortened(&line, slice_of(message), LONGEST_MESSAGE);
    fprintf(stderr, "%s%s\n", prefix, buffer_text(&line));
}

void note(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_message("", format, arguments);
    va_end(arguments);
}

void warning(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_message("warning: ", format, arguments);
    va_end(arguments);
}

void error_report(struct error *error)
{
    if (error)
        note("pexplore: %s", error->kind == ERROR_INTERRUPTED ? "interrupted" : error->message);
    error_destroy(error);
}
