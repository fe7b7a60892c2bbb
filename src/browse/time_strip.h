/* The whole run in one line, whatever the filters, on which a window of time is chosen. */
#pragma once

#include "browse/pen.h"
#include "report/timeline.h"

/* A zeroed one shows nothing. It keeps no report, and so outlasts the resolution. */
struct time_strip {
    size_t width;      /* for which it was made */
    size_t slot_count; /* 0 if the profile has no time stamps */
    struct axis axis;
    int64_t *totals;
    struct buffer ticks;
    uint32_t *dumps; /* for a series, by slot: the number of its dump */

    struct area area; /* where it was last drawn */
    struct index_range choice;
    size_t anchor; /* the slot at which a drag began */
};

/* Replaces what the strip had. Fails only when interrupted. */
MUST_CHECK struct error *time_strip_init(struct time_strip *strip, struct query query,
                                         size_t width);
void time_strip_deinit(struct time_strip *strip);

/* Marks the window or, if the user `is_choosing`, the choice so far. */
void time_strip_draw(struct time_strip *strip, struct pen bars, struct pen ticks,
                     const struct window *window, bool is_choosing);

void time_strip_start_choosing(struct time_strip *strip, const struct window *window);

enum strip_outcome { STRIP_GOES_ON, STRIP_HAS_CHOSEN, STRIP_IS_CANCELLED };
enum strip_outcome time_strip_handle(struct time_strip *strip, struct event event);

/* The choice as a value of the option `time`. The caller frees it. */
char *time_strip_choice(const struct time_strip *strip);
