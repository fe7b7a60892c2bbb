/* A list of rows with a cursor, of which an area of the screen shows a part. */
#pragma once

#include "browse/pen.h"

/* A zeroed one is empty. */
struct list {
    size_t count;
    size_t cursor;
    size_t top;       /* the first row that shows */
    struct area area; /* where it was last drawn */
    bool centres;     /* the cursor has jumped, so it is to be shown with what is around it */
    bool is_clicked;  /* the row under the mouse must stay there for a second click */
};

/* Moves the cursor for the keys, clicks and turns of the wheel that do so. Fails for others. */
bool list_handle(struct list *list, struct event event);

/* Whether the event is a click on the row that the cursor is on already. */
bool list_is_clicked_again(const struct list *list, struct event event);

void list_jump(struct list *list, size_t row);

/* Scrolls so that the cursor is in the area, and returns the end of the rows that show. */
size_t list_place(struct list *list, struct area area);

enum cursor_look { CURSOR_HIDDEN, CURSOR_MARKED, CURSOR_ACTIVE };

/* The pen for a row that shows, after the column in which the cursor is marked. */
struct pen list_pen(const struct list *list, struct screen *screen, size_t row,
                    enum cursor_look look);
