/* What surrounds the tab: titles, the verdict, the header, the time strip, and the keys. */
#include "browse/browser.h"
#include "render/flame_parts.h"
#include "render/text.h"

enum { MOST_HEADER_LINES = 3, FOOTER_LINES = 2, FEWEST_LINES_FOR_STRIP = 16, TITLE_PADDING = 2 };

static const char *const help[][2] = {
    {"Tab, 1 2 3 4", "flame graph, call tree, functions, source; all show one selection"},
    {"arrows, hjkl", "move; so do Page Up, Page Down, Home and End"},
    {"Enter", "zoom into a bar, open a branch, or go to a function"},
    {"Backspace", "go back, and undo a zoom or a filter"},
    {"s", "source of the selected function, at its hottest line"},
    {"/  n  Esc", "search; select the next match; end the search"},
    {"m", "only my own code: what libraries cost goes to their caller"},
    {"f  i", "focus on the selected function; ignore it"},
    {":", "set any option of the prompt, such as ignore=malloc; :: clears"},
    {"t", "choose a window of time on the strip"},
    {"u  z", "bottom-up or top-down; unfold or fold runs of frames"},
    {"e  o", "open the tree along its hottest path; order by flat or cum"},
    {"n  a", "in the source: the next hottest line; machine code on or off"},
    {"mouse", "click to select, and again for Enter; drag on the strip"},
    {"q", "close this help; elsewhere leave, and keep the filters"},
    {"", ""},
    {"flat, cum", "the cost of a function itself, and with all that it calls"},
    {"trusted", "the share with a name (flat), and with a whole stack too (cum)"},
    {"colours", "bars of your own code are warm, and those of libraries cool"},
};

enum tab_id tab_at(struct event event)
{
    enum tab_id tab = event.y ? TAB_COUNT : 0;
    for (size_t end = 0; tab < TAB_COUNT; tab++) {
        end += strlen(tabs[tab]->title) + TITLE_PADDING;
        if (event.x < end)
            break;
    }
    return tab;
}

static void write_at_right(struct pen *pen, enum style style, const char *text)
{
    pen->x = pen->end - MIN(pen_room(pen), text_width(slice_of(text)));
    pen_write(pen, style, text);
}

static void draw_titles(const struct browser *browser, struct pen pen)
{
    for (enum tab_id tab = 0; tab < TAB_COUNT; tab++) {
        bool is_shown = tab == browser->place.tab;
        AUTO_FREE char *title = string_format(is_shown ? "[%s]" : " %s ", tabs[tab]->title);
        pen_paint(&pen, (struct paint){.is_selected = is_shown}, title);
    }
    write_at_right(&pen, browser->is_trusted ? STYLE_GOOD : STYLE_HOT,
                   buffer_text(&browser->verdict));
}

/* Not all notes may fit. The filters must be seen, and the duration is on the strip too. */
enum note_rank { RANK_FILTERS, RANK_OTHER, RANK_DURATION, RANK_COUNT };

static enum note_rank rank_of(const char *note)
{
    if (string_starts_with(note, "Filters:"))
        return RANK_FILTERS;
    return string_starts_with(note, "Duration:") ? RANK_DURATION : RANK_OTHER;
}

static void list_notes(const struct browser *browser, name_vector *notes)
{
    const struct report *report = tabs[browser->place.tab]->report(browser);
    AUTO_VECTOR name_vector lines = {0};
    if (report)
        list_header_lines(report, &lines);
    if (browser->place.is_bottom_up && browser->place.tab <= TAB_TREE)
        vector_push(notes, "Bottom-up");
    if (browser->place.tab == TAB_FLAME && flame_legend(browser->tree.rows))
        vector_push(&lines, flame_legend(browser->tree.rows));
    for (enum note_rank rank = 0; rank < RANK_COUNT; rank++) {
        vector_foreach (line, &lines) {
            if (rank_of(*line) == rank)
                vector_push(notes, *line);
        }
    }
}

/* As many notes share a line as fit it. */
static void draw_header(struct browser *browser, struct area *area)
{
    static const char separator[] = " | ";
    AUTO_VECTOR name_vector notes = {0};
    list_notes(browser, &notes);
    struct pen pen = area_take_line(&browser->screen, area);
    size_t line_count = 1;
    vector_foreach (note, &notes) {
        bool fits = strlen(separator) + text_width(slice_of(*note)) <= pen_room(&pen);
        if (!fits && rank_of(*note) == RANK_DURATION &&
            !window_is_set(&browser->request->options.time))
            break;
        if (pen.x && !fits && line_count++ < MOST_HEADER_LINES)
            pen = area_take_line(&browser->screen, area);
        pen_write(&pen, STYLE_FAINT, pen.x ? separator : "");
        pen_write(&pen, rank_of(*note) == RANK_FILTERS ? STYLE_WARM : STYLE_PLAIN, *note);
    }
}

static void draw_help(struct browser *browser, struct area area)
{
    enum { KEY_WIDTH = 14 };
    for (size_t i = 0; i < ARRAY_LENGTH(help); i++) {
        struct pen pen = pen_at(&browser->screen, area, i + 1);
        pen_write(&pen, STYLE_OWN, help[i][0]);
        pen.x = MIN(KEY_WIDTH, pen.end);
        pen_write(&pen, STYLE_PLAIN, help[i][1]);
    }
}

static void draw_typed(struct pen *pen, const char *prompt, const struct buffer *typed)
{
    AUTO_BUFFER struct buffer text = {0};
    text_add_printable(&text, buffer_slice(typed));
    pen_write(pen, STYLE_HEADING, prompt);
    pen_write(pen, STYLE_PLAIN, text_tail(buffer_slice(&text), MAX(pen_room(pen), 1) - 1).data);
    pen_paint(pen, (struct paint){.is_selected = true}, " ");
}

static void draw_status(const struct browser *browser, struct pen pen)
{
    pen.is_on_band = true;
    if (browser->mode == MODE_SEARCHING) {
        draw_typed(&pen, "/", &browser->search.text);
    } else if (browser->mode == MODE_ASSIGNING) {
        draw_typed(&pen, ":", &browser->typed);
    } else if (browser->mode == MODE_CHOOSING_TIME) {
        AUTO_FREE char *window = time_strip_choice(&browser->strip);
        pen_write(&pen, STYLE_HEADING, "time=");
        pen_write(&pen, STYLE_HEADING, window);
    } else if (browser->message.size) {
        pen_write(&pen, browser->message_style, buffer_text(&browser->message));
    } else if (browser->mode == MODE_BROWSING) {
        tabs[browser->place.tab]->describe(browser, &pen);
    }
    pen_fill(&pen, (struct paint){0}, " ");
}

/* Writes as many of the keys, such as "q quit|? help", as fit. */
static void write_keys(struct pen *pen, const char *keys)
{
    struct slice rest = slice_of(keys);
    for (struct slice meaning, key; slice_take_field(&rest, '|', &meaning);) {
        if (meaning.size > pen_room(pen) || !slice_take_field(&meaning, ' ', &key))
            continue;
        AUTO_FREE char *name = slice_copy(key);
        AUTO_FREE char *action = string_format(" %.*s", SLICE_PRINTF(meaning));
        pen_write(pen, STYLE_OWN, name);
        pen_write(pen, STYLE_PLAIN, action);
        pen->x = MIN(pen->x + 2, pen->end);
    }
}

static void draw_keys(const struct browser *browser, struct pen pen)
{
    static const char last_keys[] = "? help|q quit";
    static const char *const keys_of_mode[] = {
        [MODE_SEARCHING] = "Enter select the heaviest match|Esc cancel",
        [MODE_ASSIGNING] = "Enter set an option, such as ignore=malloc or lines|Esc cancel",
        [MODE_CHOOSING_TIME] =
            "Left/Right move|Up/Down resize|Enter use|Backspace whole run|Esc cancel",
        [MODE_HELP] = "Esc back",
    };
    if (browser->mode != MODE_BROWSING) {
        write_keys(&pen, keys_of_mode[browser->mode]);
        return;
    }
    size_t end = pen.end;
    pen.end -= MIN(pen.end, sizeof last_keys + 2);
    AUTO_FREE char *keys = string_format(
        "Tab view|%s|%sm own code|/ search|f focus|%s: option", tabs[browser->place.tab]->keys,
        browser->history.count ? "Bksp back|" : "", browser->strip.slot_count ? "t time|" : "");
    write_keys(&pen, keys);
    pen = (struct pen){pen.screen, MIN(pen.end + 2, end), pen.y, end};
    write_keys(&pen, last_keys);
}

void browser_draw(struct browser *browser)
{
    struct screen *screen = &browser->screen;
    struct area footer = {.width = screen->width, .height = MIN(screen->height, FOOTER_LINES)};
    struct area area = {.width = screen->width, .height = screen->height - footer.height};
    footer.y = area.height;
    screen_clear(screen);
    draw_titles(browser, area_take_line(&browser->screen, &area));
    browser->strip.area = (struct area){0};
    if (browser->mode == MODE_HELP) {
        draw_help(browser, area);
    } else {
        if (browser->strip.slot_count && area.height >= FEWEST_LINES_FOR_STRIP) {
            struct pen bars = area_take_line(&browser->screen, &area);
            time_strip_draw(&browser->strip, bars, area_take_line(&browser->screen, &area),
                            &browser->request->options.time, browser->mode == MODE_CHOOSING_TIME);
        }
        draw_header(browser, &area);
        tabs[browser->place.tab]->draw(browser, area);
    }
    draw_status(browser, pen_at(screen, footer, 0));
    draw_keys(browser, pen_at(screen, footer, 1));
    screen_show(screen, browser->is_damaged);
    browser->is_damaged = false;
}
