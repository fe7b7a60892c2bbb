#include "browse/list.h"

enum { WHEEL_ROWS = 3, MOST_CONTEXT_ROWS = 2 };

static size_t row_at(const struct list *list, struct event event)
{
    return area_has(list->area, event) ? list->top + event.y - list->area.y : SIZE_MAX;
}

bool list_handle(struct list *list, struct event event)
{
    size_t cursor = list->cursor;
    size_t page = MAX(list->area.height, 2) - 1;
    if (list->count == 0)
        return false;
    switch (event.key) {
    case INPUT_UP:
        cursor -= MIN(cursor, 1);
        break;
    case INPUT_DOWN:
        cursor++;
        break;
    case INPUT_WHEEL_UP:
        cursor -= MIN(cursor, WHEEL_ROWS);
        break;
    case INPUT_WHEEL_DOWN:
        cursor += WHEEL_ROWS;
        break;
    case INPUT_PAGE_UP:
        cursor -= MIN(cursor, page);
        break;
    case INPUT_PAGE_DOWN:
        cursor += page;
        break;
    case INPUT_HOME:
        cursor = 0;
        break;
    case INPUT_END:
        cursor = list->count;
        break;
    case INPUT_PRESS:
        cursor = row_at(list, event);
        if (cursor >= list->count)
            return false;
        break;
    default:
        return false;
    }
    list->cursor = MIN(cursor, list->count - 1);
    list->is_clicked = event.key == INPUT_PRESS;
    return true;
}

bool list_is_clicked_again(const struct list *list, struct event event)
{
    return event.key == INPUT_PRESS && list->count && row_at(list, event) == list->cursor;
}

void list_jump(struct list *list, size_t row)
{
    list->cursor = row;
    list->centres = true;
}

size_t list_place(struct list *list, struct area area)
{
    size_t height = area.height;
    size_t context = list->is_clicked ? 0 : MIN(height / 4, MOST_CONTEXT_ROWS);
    list->area = area;
    list->cursor = MIN(list->cursor, list->count - MIN(list->count, 1));
    if (list->centres && list->cursor - list->top >= height - context)
        list->top = list->cursor - MIN(list->cursor, height / 2);
    list->centres = false;
    size_t end = list->cursor + context + 1;
    list->top = MAX(list->top, end - MIN(end, height));
    list->top = MIN(list->top, list->cursor - MIN(list->cursor, context));
    list->top = MIN(list->top, list->count - MIN(list->count, height));
    return MIN(list->top + height, list->count);
}

struct pen list_pen(const struct list *list, struct screen *screen, size_t row,
                    enum cursor_look look)
{
    struct pen pen = pen_at(screen, list->area, row - list->top);
    pen.is_selected = look == CURSOR_ACTIVE && row == list->cursor;
    pen_write(&pen, STYLE_HEADING, look != CURSOR_HIDDEN && row == list->cursor ? ">" : " ");
    return pen;
}
