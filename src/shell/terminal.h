/* The terminal on standard output: its size, what it can show, and the pager. */
#pragma once

#include "render/output.h"

struct terminal_size {
    size_t columns;
    size_t rows;
};

/* Without a terminal, the width is that of $COLUMNS, or else one that suits a file. */
struct terminal_size terminal_size(void);

/* Sets is_terminal, has_color and has_unicode, for an `output` that goes to standard output. */
void terminal_describe(struct output *output);

/* Prints the text, through the pager if it does not fit. */
MUST_CHECK struct error *terminal_page(struct slice text);
