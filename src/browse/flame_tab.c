/* The flame graph, with the roots at the top. Zooming only changes how the tree maps to columns. */
#include <math.h>

#include "browse/tree_state.h"
#include "render/flame_parts.h"

enum { CALLERS_ABOVE_ZOOM = 2, LINES_BELOW_CURSOR = 2, WHEEL_LINES = 3 };

/* The columns of a bar. */
struct span {
    size_t left, right;
};

static const struct tree_node *row_at(const struct browser *browser, uint32_t row)
{
    return &tree_of(browser)->nodes.items[row];
}

static bool is_within(const struct browser *browser, uint32_t row, uint32_t ancestor)
{
    return ancestor == NO_ID || (row >= ancestor && row < row_at(browser, ancestor)->end);
}

/* Empty for a bar that is too narrow to see, or lies beside the zoom. */
static struct span span_of(const struct browser *browser, uint32_t row)
{
    const struct tree_state *state = &browser->tree;
    if (!is_within(browser, row, state->zoom))
        return (struct span){0, is_within(browser, state->zoom, row) ? state->area.width : 0};
    bool is_zoomed = state->zoom != NO_ID;
    int64_t left = state->lefts[row] - (is_zoomed ? state->lefts[state->zoom] : 0);
    int64_t whole = is_zoomed ? row_at(browser, state->zoom)->width : tree_of(browser)->width;
    double scale = (double)state->area.width / (double)MAX(whole, 1);
    return (struct span){(size_t)lround((double)left * scale),
                         (size_t)lround((double)(left + row_at(browser, row)->width) * scale)};
}

static bool is_visible(const struct browser *browser, uint32_t row)
{
    struct span span = span_of(browser, row);
    return span.right > span.left;
}

/* The first visible row from `row` on, or the number of rows. An invisible bar has no visible
 * descendant, so a pass over the visible ones costs no more than they do. */
static uint32_t next_visible(const struct browser *browser, uint32_t row)
{
    while (row < tree_of(browser)->nodes.count && !is_visible(browser, row))
        row = row_at(browser, row)->end;
    return row;
}

#define visible_foreach(row, browser)                                                              \
    for (uint32_t row = next_visible(browser, 0); (row) < tree_of(browser)->nodes.count;           \
         (row) = next_visible(browser, (row) + 1))

static void zoom_to(struct browser *browser, uint32_t row)
{
    size_t depth = row == NO_ID ? 0 : row_at(browser, row)->depth;
    browser->tree.zoom = row;
    browser->tree.top_depth = depth - MIN(depth, CALLERS_ABOVE_ZOOM);
    browser->place.zoom = row == NO_ID ? 0 : row_at(browser, row)->key;
}

/* Zooms out or in, if the selection was made elsewhere and cannot be seen. */
static void reveal_selection(struct browser *browser)
{
    uint32_t selected = browser->tree.selected;
    if (!is_visible(browser, selected))
        zoom_to(browser, NO_ID);
    while (!is_visible(browser, selected) && browser->tree.zoom != selected) {
        uint32_t row = selected;
        while (row_at(browser, row)->parent != NO_ID && !is_visible(browser, row))
            row = row_at(browser, row)->parent;
        zoom_to(browser, row == browser->tree.zoom ? selected : row);
    }
}

static void scroll_to_selection(struct tree_state *state, const struct call_tree *tree)
{
    size_t depth = tree->nodes.items[state->selected].depth;
    size_t end = MIN(depth + 1 + MIN(LINES_BELOW_CURSOR, state->area.height / 2), tree->height);
    state->top_depth = MAX(state->top_depth, end - MIN(end, state->area.height));
    state->top_depth = MIN(state->top_depth, depth);
}

static void draw_bar(struct browser *browser, uint32_t row)
{
    const struct tree_state *state = &browser->tree;
    const struct tree_node *bar = row_at(browser, row);
    struct screen *screen = &browser->screen;
    struct span span = span_of(browser, row);
    struct pen pen = pen_at(screen, state->area, bar->depth - state->top_depth);
    if (bar->depth < state->top_depth || pen_room(&pen) == 0)
        return;
    pen.x = span.left;
    pen.end = MIN(span.right, pen.end);
    bool is_above_zoom = !is_within(browser, row, state->zoom);
    struct paint paint = {
        .style = is_above_zoom ? STYLE_FAINT
                               : style_of_node(state->report, call_tree_function(state->rows, bar)),
        .is_selected = row == state->selected,
        .is_match = tree_row_matches(browser, bar),
        .has_background = !is_above_zoom,
        .background = flame_color(state->rows, bar),
    };
    const char *edge = screen->has_color && screen->has_unicode ? "▏" : "|";
    if (!screen->has_color && pen_room(&pen) > 1)
        edge = "[";
    pen_paint(&pen, paint, paint.is_selected ? ">" : edge);
    bool is_closed = !screen->has_color && pen_room(&pen);
    pen.end -= is_closed;

    AUTO_BUFFER struct buffer label = {0};
    if (pen_room(&pen) >= FLAME_SHORTEST_LABEL)
        flame_add_label(&label, state->rows, bar, pen_room(&pen));
    pen_paint(&pen, paint, buffer_text(&label));
    pen_paint(&pen, paint, label.size ? " " : "");
    pen_fill(&pen, paint, screen->has_color ? " " : "-");
    pen.end += is_closed;
    pen_paint(&pen, paint, "]");
}

static void draw(struct browser *browser, struct area area)
{
    struct tree_state *state = &browser->tree;
    state->area = area;
    if (state->selected == NO_ID || area.height == 0)
        return;
    reveal_selection(browser);
    scroll_to_selection(state, tree_of(browser));
    visible_foreach (row, browser)
        draw_bar(browser, row);
}

/* The visible bar before or after the selected one at its depth, or NO_ID. */
static uint32_t find_neighbour(const struct browser *browser, bool is_before)
{
    uint32_t selected = browser->tree.selected;
    uint32_t before = NO_ID;
    visible_foreach (row, browser) {
        if (row_at(browser, row)->depth != row_at(browser, selected)->depth)
            continue;
        if (row > selected)
            return is_before ? before : row;
        before = row < selected ? row : before;
    }
    return is_before ? before : NO_ID;
}

static uint32_t find_clicked(const struct browser *browser, struct event event)
{
    const struct tree_state *state = &browser->tree;
    visible_foreach (row, browser) {
        struct span span = span_of(browser, row);
        if (area_has(state->area, event) && event.x >= span.left && event.x < span.right &&
            row_at(browser, row)->depth == state->top_depth + event.y - state->area.y)
            return row;
    }
    return NO_ID;
}

/* Goes down along the widest visible callees, or up. */
static uint32_t climb(const struct browser *browser, size_t levels, bool is_up)
{
    uint32_t row = browser->tree.selected;
    for (; levels > 0; levels--) {
        uint32_t next = is_up ? row_at(browser, row)->parent : next_visible(browser, row + 1);
        if (is_up ? next == NO_ID : next >= row_at(browser, row)->end)
            break;
        row = next;
    }
    return row;
}

/* Zooms to the selected bar. If that fills the width already, its source is what is left to see. */
static void open_selected(struct browser *browser)
{
    if (browser->tree.zoom == browser->tree.selected) {
        browser_go_to(browser, TAB_SOURCE);
        return;
    }
    browser_remember(browser);
    zoom_to(browser, browser->tree.selected);
}

static uint32_t find_target(const struct browser *browser, struct event event)
{
    switch (event.key) {
    case INPUT_UP:
    case INPUT_DOWN:
        return climb(browser, 1, event.key == INPUT_UP);
    case INPUT_WHEEL_UP:
    case INPUT_WHEEL_DOWN:
        return climb(browser, WHEEL_LINES, event.key == INPUT_WHEEL_UP);
    case INPUT_PAGE_UP:
    case INPUT_PAGE_DOWN:
        return climb(browser, browser->tree.area.height, event.key == INPUT_PAGE_UP);
    case INPUT_HOME:
    case INPUT_END:
        return climb(browser, SIZE_MAX, event.key == INPUT_HOME);
    case INPUT_LEFT:
    case INPUT_RIGHT:
        return find_neighbour(browser, event.key == INPUT_LEFT);
    case INPUT_PRESS:
        return find_clicked(browser, event);
    default:
        return NO_ID;
    }
}

static void handle(struct browser *browser, struct event event)
{
    struct tree_state *state = &browser->tree;
    if (state->selected == NO_ID)
        return;
    uint32_t target = find_target(browser, event);
    if (event.key == INPUT_ENTER || (event.key == INPUT_PRESS && target == state->selected))
        open_selected(browser);
    else if (target != NO_ID)
        tree_state_select(browser, target);
}

static struct error *enter(struct browser *browser)
{
    struct tree_state *state = &browser->tree;
    uint32_t earlier_zoom = state->report ? state->zoom : NO_ID;
    TRY(tree_state_enter(browser));
    /* Keys may come before the first frame, and they move by what would be visible. */
    state->area.width = MAX(browser->screen.width, 1);
    if (state->zoom != earlier_zoom)
        zoom_to(browser, state->zoom);
    return NULL;
}

const struct tab flame_tab = {
    .title = "Flame",
    .keys = "Enter zoom|s source",
    .enter = enter,
    .report = tree_state_report,
    .draw = draw,
    .describe = tree_state_describe,
    .handle = handle,
    .find = tree_state_find,
};
