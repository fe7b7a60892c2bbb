/* Names that fit a width. All names here are printable already, and widths are in columns. */
#pragma once

#include "base/arena.h"
#include "base/buffer.h"

/* Adds as much of the name as fits. The folders of its file go first, then template arguments,
 * parameters and packages, and at last its middle. */
void add_short_name(struct buffer *out, const char *name, size_t width);

/* For a flame graph, where there is often room for one word only. Until it fits, the name loses its
 * details and then its scopes, but never the function that a closure belongs to. So it may still
 * be too wide. */
void add_core_of_name(struct buffer *out, const char *name, size_t width);

/* The start of the text, with ".." if the rest does not fit. */
void add_cut_text(struct buffer *out, struct slice text, size_t width);

struct name_to_fit {
    const char *whole;
    size_t width;
    const char *fitted; /* the result */
};

/* Shortens all names, so that those which differ still do. The results live in `storage`. */
void fit_names(struct name_to_fit *names, size_t count, struct arena *storage);
