/* Where a report is written, and what can be shown there. */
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
    STYLE_OWN, /* the name of one of the user's own functions */
};

struct output {
    struct buffer text; /* what has not been written yet */
    int descriptor;     /* negative if all text is to be collected, for a pager or a pipe */
    const char *path;   /* of the file that it goes to, or NULL */
    /* The first failure. It stays set and later text is dropped, so check it once, at the end. */
    struct error *error;

    /* If set, Ctrl-C does not stop output that has begun, unless the reader has stalled. */
    bool is_all_or_nothing;
    bool has_written;

    /* These affect only text for people, and not JSON, pictures or exports. */
    size_t width; /* in columns */
    bool is_terminal;
    bool has_color;
    bool has_unicode;
    bool fits_width; /* shorten or break what would run past the width */
    bool folds;      /* abridge long listings and long lists of a cycle's members */
};

void output_deinit(struct output *output);

/* Adds the text as it is, so it must hold nothing from a profile or from the user. */
PRINTF_LIKE(2) void output_format(struct output *output, const char *format, ...);

/* Adds text that may come from a profile or from the user. Control characters are escaped, newlines
 * too. */
void output_styled(struct output *output, enum style style, const char *text);

/* Like output_styled, but formats the text and ends the line. */
PRINTF_LIKE(3) void output_line(struct output *output, enum style style, const char *format, ...);

/* Plain lines, each of which is broken at spaces if the output must fit its width. */
void output_lines(struct output *output, const char *const *lines, size_t count);

/* Adds text, escaped as by output_styled and broken at spaces to fit the width. `column` is how far
 * the current line has already reached. Later lines are indented by `indent`. */
void output_paragraph(struct output *output, size_t column, size_t indent, const char *text);

/* A paragraph whose first line is indented too. */
void output_indented(struct output *output, size_t indent, const char *text);

/* Writes the text so far, if there is much of it. A long report calls this now and then, and may
 * stop when it returns false: after Ctrl-C, or when nobody reads any more. */
bool output_flush(struct output *output);

/* Writes all that is left, if there is a descriptor, and hands over the error if there was one. */
MUST_CHECK struct error *output_finish(struct output *output);

/* The style for a value that is this fraction of its total: the larger, the more it stands out. */
enum style style_of_share(double share);
