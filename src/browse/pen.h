/* Writes along one line of the screen, and never past its end. Any text is safe to give it. */
#pragma once

#include "browse/screen.h"

struct pen {
    struct screen *screen;
    size_t x, y;
    size_t end;
    bool is_selected; /* all that it writes is shown as selected */
    bool is_on_band;  /* or on the dark band that sets the status line off */
};

/* The pen for a line of the area. It has no room if the area has no such line. */
struct pen pen_at(struct screen *screen, struct area area, size_t line);

/* These two take the top of an area, or as much of that as there is. */
struct area area_take(struct area *area, size_t height);
struct pen area_take_line(struct screen *screen, struct area *area);

static inline size_t pen_room(const struct pen *pen)
{
    return pen->end - pen->x;
}

/* Text that does not fit loses its end. */
void pen_paint(struct pen *pen, struct paint paint, const char *text);
void pen_write(struct pen *pen, enum style style, const char *text);

/* Writes a figure at the right of `width` columns, and a space after it. */
void pen_write_figure(struct pen *pen, enum style style, size_t width, const char *text);

/* Writes a name, shortened so that the remark after it fits too. */
void pen_write_name(struct pen *pen, struct paint paint, const char *name, const char *remark);

/* Fills the rest of the line with a character. */
void pen_fill(struct pen *pen, struct paint paint, const char *character);

/* Writes a title, and a rule for the rest of the line. */
void pen_write_rule(struct pen *pen, enum style style, const char *title);
