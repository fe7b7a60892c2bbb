/* The terminal as a grid of cells, with keys and clicks as its input. Only this file and its
 * signals know ncurses. There is one screen at a time. */
#pragma once

#include "render/output.h"
#include "render/palette.h"

/* Any other key is the character's own code. */
enum key {
    INPUT_NONE = 0x110000, /* beyond Unicode; nothing to do but to draw again */
    INPUT_CLOSED,          /* the terminal has gone */
    INPUT_INTERRUPT,
    INPUT_ENTER,
    INPUT_BACKSPACE,
    INPUT_ESCAPE,
    INPUT_BACK_TAB,
    INPUT_UP,
    INPUT_DOWN,
    INPUT_LEFT,
    INPUT_RIGHT,
    INPUT_PAGE_UP,
    INPUT_PAGE_DOWN,
    INPUT_HOME,
    INPUT_END,
    INPUT_PRESS, /* of its first button; this and the rest are the mouse's */
    INPUT_RELEASE,
    INPUT_WHEEL_UP,
    INPUT_WHEEL_DOWN,
};

struct event {
    uint32_t key;
    size_t x, y; /* of the mouse */
};

struct area {
    size_t x, y;
    size_t width, height;
};

static inline bool area_has(struct area area, struct event event)
{
    return event.x - area.x < area.width && event.y - area.y < area.height;
}

struct paint {
    enum style style;
    bool is_selected;
    bool is_match;
    bool is_on_band;
    bool has_background; /* it shows only where there is colour */
    struct color background;
};

struct screen {
    size_t width, height;
    bool has_color;
    bool has_unicode;
    struct curses *curses; /* NULL unless it is open */
};

/* Takes over the terminal on standard output, which `output` describes. Until screen_close, a
 * signal that ends or stops the process gives the terminal back first. */
MUST_CHECK struct error *screen_open(struct screen *screen, const struct output *output);
void screen_close(struct screen *screen);

/* Takes the next input. If there is none yet, it waits if `waits` is set, and otherwise fails. */
bool screen_read(struct screen *screen, bool waits, struct event *event);

void screen_clear(struct screen *screen);

/* Sends what has changed to the terminal or, with `is_damaged`, everything. */
void screen_show(struct screen *screen, bool is_damaged);

/* Writes printable text, which must fit the line. */
void screen_put(struct screen *screen, size_t x, size_t y, struct paint paint, struct slice text);
