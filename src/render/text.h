/* Users' text, made safe to show. Text is UTF-8, whatever the locale. */
#pragma once

#include "base/buffer.h"

/* Spells control characters and invalid bytes as \n, \x1b and so on. */
void text_add_printable(struct buffer *out, struct slice text);

/* Spells only the invalid bytes, for a format that escapes the rest itself. */
void text_add_valid(struct buffer *out, struct slice text);

/* Printable, and with XML's own characters as entities. */
void text_add_xml(struct buffer *out, struct slice text);

/* Printable, and if it is then too wide, its middle gives way to "..". */
void text_add_shortened(struct buffer *out, struct slice text, size_t width);

/* The rest is for printable text. */

size_t text_width(struct slice text);

/* The longest start that takes no more than `width` columns. */
struct slice text_head(struct slice text, size_t width);
