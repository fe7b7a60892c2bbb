#include "browse/pen.h"

#include "render/short_names.h"
#include "render/text.h"

struct pen pen_at(struct screen *screen, struct area area, size_t line)
{
    return (struct pen){screen, area.x, area.y + line,
                        area.x + (line < area.height ? area.width : 0)};
}

struct area area_take(struct area *area, size_t height)
{
    struct area top = {area->x, area->y, area->width, MIN(height, area->height)};
    area->y += top.height;
    area->height -= top.height;
    return top;
}

struct pen area_take_line(struct screen *screen, struct area *area)
{
    return pen_at(screen, area_take(area, 1), 0);
}

void pen_paint(struct pen *pen, struct paint paint, const char *text)
{
    AUTO_BUFFER struct buffer printable = {0};
    AUTO_BUFFER struct buffer shown = {0};
    text_add_printable(&printable, slice_of(text));
    add_cut_text(&shown, buffer_slice(&printable), pen_room(pen));
    size_t width = text_width(buffer_slice(&shown));
    paint.is_selected |= pen->is_selected;
    paint.is_on_band = pen->is_on_band;
    if (width)
        screen_put(pen->screen, pen->x, pen->y, paint, buffer_slice(&shown));
    pen->x += width;
}

void pen_write(struct pen *pen, enum style style, const char *text)
{
    pen_paint(pen, (struct paint){style}, text);
}

void pen_write_figure(struct pen *pen, enum style style, size_t width, const char *text)
{
    AUTO_BUFFER struct buffer figure = {0};
    buffer_format(&figure, "%*s ", (int)width, text);
    pen_write(pen, style, buffer_text(&figure));
}

void pen_write_name(struct pen *pen, struct paint paint, const char *name, const char *remark)
{
    AUTO_BUFFER struct buffer printable = {0};
    AUTO_BUFFER struct buffer shortened = {0};
    text_add_printable(&printable, slice_of(name));
    size_t reserved = MIN(text_width(slice_of(remark)), pen_room(pen) / 2);
    add_short_name(&shortened, buffer_text(&printable), pen_room(pen) - reserved);
    pen_paint(pen, paint, buffer_text(&shortened));
    pen_write(pen, STYLE_FAINT, remark);
}

void pen_fill(struct pen *pen, struct paint paint, const char *character)
{
    AUTO_BUFFER struct buffer text = {0};
    buffer_repeat(&text, character, pen_room(pen));
    pen_paint(pen, paint, buffer_text(&text));
}

void pen_write_rule(struct pen *pen, enum style style, const char *title)
{
    const char *rule = pen->screen->has_unicode ? "─" : "-";
    pen_write(pen, STYLE_FAINT, rule);
    pen_write(pen, style, " ");
    pen_write(pen, style, title);
    pen_write(pen, style, " ");
    pen_fill(pen, (struct paint){STYLE_FAINT}, rule);
}
