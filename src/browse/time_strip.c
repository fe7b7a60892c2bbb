#include "browse/time_strip.h"

#include "render/timeline.h"

enum { FIRST_CHOICE_PARTS = 8, STEPS_IN_RUN = 32, DECIMAL = 10 };

struct error *time_strip_init(struct time_strip *strip, struct query query, size_t width)
{
    time_strip_deinit(strip);
    query.settings = (struct view_settings){
        .filters = no_filters, .sample_index = query.settings.sample_index, .no_inlines = true};
    query.marks_own_code = false;
    AUTO_REPORT struct report *report = NULL;
    struct error *error = timeline_report_create(&report, query, (struct timeline_settings){width});
    if (error && error->kind == ERROR_INTERRUPTED)
        return error;
    strip->width = width;
    if (error) {
        error_destroy(error);
        return NULL;
    }
    const struct timeline_report *timeline = (const struct timeline_report *)report;
    strip->axis = timeline->axis;
    strip->slot_count = MIN(timeline->axis.slot_count, width);
    strip->totals = NEW_ARRAY(int64_t, strip->slot_count);
    strip->dumps = NEW_ARRAY(uint32_t, strip->slot_count);
    memcpy(strip->totals, timeline->totals, strip->slot_count * sizeof *strip->totals);
    timeline_add_ticks(&strip->ticks, timeline, width);
    vector_foreach (dump, &timeline->dumps) {
        for (size_t slot = dump->slots.first; slot < MIN(dump->slots.end, strip->slot_count);
             slot++)
            strip->dumps[slot] = dump->member.number;
    }
    return NULL;
}

void time_strip_deinit(struct time_strip *strip)
{
    free(strip->totals);
    free(strip->dumps);
    buffer_deinit(&strip->ticks);
    *strip = (struct time_strip){0};
}

/* Where a slot starts, with no more digits than tell it from the next. */
static int64_t rounded_start(const struct time_strip *strip, size_t slot)
{
    int64_t unit = 1;
    while (unit <= strip->axis.slot_length / DECIMAL / 2)
        unit *= DECIMAL;
    return (axis_slot_start(&strip->axis, slot) + unit / 2) / unit * unit;
}

static bool window_has_slot(const struct time_strip *strip, const struct window *window,
                            size_t slot)
{
    if (strip->axis.is_series)
        return window->end.kind == BOUND_NUMBER && strip->dumps[slot] == window->end.amount;
    struct interval interval = window_within(window, strip->axis.interval);
    int64_t middle = axis_slot_start(&strip->axis, slot) + strip->axis.slot_length / 2;
    return window_is_set(window) && middle >= interval.start && middle < interval.end;
}

void time_strip_draw(struct time_strip *strip, struct pen bars, struct pen ticks,
                     const struct window *window, bool is_choosing)
{
    strip->area = (struct area){bars.x, bars.y, strip->slot_count, 2};
    int64_t peak = 1;
    for (size_t slot = 0; slot < strip->slot_count; slot++)
        peak = MAX(peak, strip->totals[slot]);
    for (size_t slot = 0; slot < strip->slot_count; slot++) {
        bool is_marked = is_choosing ? slot >= strip->choice.first && slot < strip->choice.end
                                     : window_has_slot(strip, window, slot);
        bool is_left_out = is_choosing || window_is_set(window);
        pen_paint(&bars,
                  (struct paint){is_left_out && !is_marked ? STYLE_FAINT : STYLE_GOOD, is_marked},
                  timeline_bar(strip->totals[slot], peak, bars.screen->has_unicode));
    }
    pen_write(&ticks, STYLE_FAINT, buffer_text(&strip->ticks));
}

void time_strip_start_choosing(struct time_strip *strip, const struct window *window)
{
    struct index_range *choice = &strip->choice;
    *choice = (struct index_range){0};
    for (size_t slot = 0; slot < strip->slot_count; slot++) {
        if (window_has_slot(strip, window, slot))
            *choice = (struct index_range){choice->end ? choice->first : slot, slot + 1};
    }
    if (choice->end == 0)
        choice->end = MAX(strip->slot_count / FIRST_CHOICE_PARTS, 1);
}

/* Keeps the choice's length, as far as the strip has room. */
static void place_choice(struct time_strip *strip, size_t first, size_t length)
{
    length = MIN(MAX(length, 1), strip->slot_count);
    first = MIN(first, strip->slot_count - length);
    strip->choice = (struct index_range){first, first + length};
}

enum strip_outcome time_strip_handle(struct time_strip *strip, struct event event)
{
    size_t step = MAX(strip->slot_count / STEPS_IN_RUN, 1);
    size_t first = strip->choice.first;
    size_t length = strip->choice.end - first;
    size_t slot = MIN(event.x, strip->slot_count - 1);
    switch (event.key) {
    case INPUT_LEFT:
    case INPUT_RIGHT:
        place_choice(strip, event.key == INPUT_LEFT ? first - MIN(first, step) : first + step,
                     length);
        return STRIP_GOES_ON;
    case INPUT_UP:
    case INPUT_DOWN:
        place_choice(strip, first,
                     event.key == INPUT_UP ? length + step : length - MIN(length, step));
        return STRIP_GOES_ON;
    case INPUT_HOME:
    case INPUT_END:
        place_choice(strip, event.key == INPUT_HOME ? 0 : strip->slot_count, length);
        return STRIP_GOES_ON;
    case INPUT_PRESS:
        strip->anchor = slot;
        place_choice(strip, slot, 1);
        return area_has(strip->area, event) ? STRIP_GOES_ON : STRIP_IS_CANCELLED;
    case INPUT_RELEASE:
        first = MIN(slot, strip->anchor);
        place_choice(strip, first, MAX(slot, strip->anchor) - first + 1);
        return STRIP_HAS_CHOSEN;
    case INPUT_BACKSPACE:
        place_choice(strip, 0, strip->slot_count);
        return STRIP_HAS_CHOSEN;
    case INPUT_ENTER:
        return STRIP_HAS_CHOSEN;
    case INPUT_ESCAPE:
    case 'q':
    case 't':
        return STRIP_IS_CANCELLED;
    default:
        return STRIP_GOES_ON;
    }
}

char *time_strip_choice(const struct time_strip *strip)
{
    struct index_range choice = strip->choice;
    bool reaches_end = choice.end >= strip->slot_count;
    if (choice.end == 0 || (choice.first == 0 && reaches_end))
        return string_copy("");
    if (strip->axis.is_series)
        return string_format("#%u", strip->dumps[choice.end - 1]);
    return string_format("%s:%s", moment_text(rounded_start(strip, choice.first)).text,
                         reaches_end ? "" : moment_text(rounded_start(strip, choice.end)).text);
}
