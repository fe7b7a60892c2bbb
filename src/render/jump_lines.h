/* The lines that lead from each jump to its target, in a margin beside the instructions. */
#pragma once

#include "report/assembly_listing.h"

struct jump_lines {
    size_t lane_count; /* 0 if no jump stays within the section */
    uint8_t *cells;    /* by row and lane, the innermost first: the sides that a line touches */
    uint8_t *tips;     /* by row: what stands next to the instruction */
};

void jump_lines_init(struct jump_lines *lines, const struct code_section *section);
void jump_lines_deinit(struct jump_lines *lines);

/* Adds the margin of a row or, with `is_above`, that of a line of text just before it. */
void jump_lines_add_margin(const struct jump_lines *lines, size_t row, bool is_above,
                           bool has_unicode, struct buffer *out);
