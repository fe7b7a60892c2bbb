/* Users' text, made safe to show. Text is UTF-8, whatever the locale. */
#pragma once

#include "base/buffer.h"

/* Spells control characters and invalid bytes as \n, \x1b and so on. */
void text_add_printable(struct buffer *out, struct slice text);

/* Adds the text as the inside of a JSON string. Invalid bytes are spelt \xff. Everything but
 * printable ASCII is escaped, so that no C1 control character reaches a terminal. */
void text_add_json(struct buffer *out, struct slice text);

/* Printable, and with XML's own characters as entities. */
void text_add_xml(struct buffer *out, struct slice text);

/* Printable, and with ".." in place of its middle if it is wider than `width`. */
void text_add_shortened(struct buffer *out, struct slice text, size_t width);

/* The functions below take text that is printable already. */

/* The text's width, in the columns of a terminal. */
size_t text_width(struct slice text);

/* The longest prefix, or suffix, that takes no more than `width` columns. */
struct slice text_head(struct slice text, size_t width);
struct slice text_tail(struct slice text, size_t width);
