/* A line of status at the bottom of a terminal that another program is writing to. The terminal is
 * told to scroll only the rows above it, so that nothing of that program's is overwritten. */
#pragma once

#include <stdint.h>

#include "base/compiler.h"

/* A zeroed one never shows. */
struct status_line {
    int64_t next_draw; /* in nanoseconds of the monotonic clock; 0 means never */
    unsigned row;      /* where it is drawn; 0 while it is not */
};

/* It shows only on a terminal, and only after a short delay. */
struct status_line status_line_start(void);

/* The text must be ASCII. The line gives way while the other program draws the screen itself. */
PRINTF_LIKE(2) void status_line_show(struct status_line *line, const char *format, ...);

/* Gives the row back. */
void status_line_wipe(struct status_line *line);
