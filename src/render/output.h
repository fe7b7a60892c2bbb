/* Where a report is written, and what that place can show. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

enum style {
    STYLE_PLAIN,
    STYLE_HEADING,
    STYLE_FAINT,
    STYLE_HOT,
    STYLE_WARM,
    STYLE_GOOD,
    STYLE_BAD,
};

struct output {
    struct buffer text;
    int descriptor;   /* where output_flush writes; negative if all is to be collected */
    const char *path; /* of the file that it goes to, or NULL */
    size_t width;     /* in columns */
    bool is_terminal;
    bool has_color;
    bool has_unicode;
    bool shortens_names; /* in tables, where they would take several lines */
};

/* For the program's own words. */
PRINTF_LIKE(2) void output_format(struct output *output, const char *format, ...);

/* For anything that may hold a user's text: control characters are spelt out, newlines too. */
void output_styled(struct output *output, enum style style, const char *text);

/* A whole line of such text. */
PRINTF_LIKE(3) void output_line(struct output *output, enum style style, const char *format, ...);

/* The same from `column` on, broken at spaces to fit the width, with later lines indented. */
void output_paragraph(struct output *output, size_t column, size_t indent, const char *text);

/* A paragraph whose first line is indented too. */
void output_indented(struct output *output, size_t indent, const char *text);

/* For a long report to call now and then. Fails after Ctrl-C, and when nobody reads any more. */
MUST_CHECK struct error *output_flush(struct output *output);

/* How a value that is this share of its whole stands out. */
enum style style_of_share(double share);
