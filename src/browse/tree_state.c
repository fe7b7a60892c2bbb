#include "browse/tree_state.h"

#include "render/flame_parts.h"

/* Fine enough to zoom a hundredfold. A focus brings finer branches. */
#define LEAST_FRACTION 0.0001

void tree_state_deinit(struct tree_state *tree)
{
    report_destroy(&tree->report);
    free(tree->lefts);
    free(tree->is_open);
    vector_deinit(&tree->shown);
    *tree = (struct tree_state){0};
}

static void select_frame(struct browser *browser, uint32_t row, size_t frame)
{
    struct tree_state *state = &browser->tree;
    const struct tree_node *node = &tree_of(browser)->nodes.items[row];
    state->selected = row;
    browser->place.path = node->key;
    browser_select(browser, state->report, call_tree_frame(state->rows, node, frame));
}

void tree_state_select(struct browser *browser, uint32_t row)
{
    select_frame(browser, row, 0);
}

static uint32_t row_with_key(const struct call_tree *tree, uint64_t key)
{
    for (uint32_t row = 0; key && row < tree->nodes.count; row++) {
        if (tree->nodes.items[row].key == key)
            return row;
    }
    return NO_ID;
}

typedef bool frame_test(const struct browser *browser, const struct report_node *node);

static bool is_selected(const struct browser *browser, const struct report_node *node)
{
    return node->key == browser->place.function;
}

static bool is_match(const struct browser *browser, const struct report_node *node)
{
    return search_matches(&browser->search, node);
}

/* The first of the row's frames that passes the test, or its `frame_count`. */
static size_t find_frame(const struct browser *browser, const struct tree_node *row,
                         frame_test *test)
{
    size_t frame = 0;
    while (frame < row->frame_count &&
           !test(browser, call_tree_frame(browser->tree.rows, row, frame)))
        frame++;
    return frame;
}

/* The widest row that has a frame that passes the test, among those that come after row `after` in
 * that order; or among all if that is NO_ID. Returns NO_ID if there is none. */
static uint32_t find_widest(const struct browser *browser, frame_test *test, uint32_t after)
{
    const struct call_tree *tree = tree_of(browser);
    const struct tree_node *rows = tree->nodes.items;
    uint32_t best = NO_ID;
    for (uint32_t i = 0; i < tree->nodes.count; i++) {
        bool comes_after = after == NO_ID || rows[i].width < rows[after].width ||
                           (rows[i].width == rows[after].width && i > after);
        if (comes_after && (best == NO_ID || rows[i].width > rows[best].width) &&
            find_frame(browser, &rows[i], test) < rows[i].frame_count)
            best = i;
    }
    return best;
}

/* The last own function on the heaviest path is where a reader would start to look. */
static uint32_t most_promising_row(const struct browser *browser)
{
    const struct tree_node *rows = tree_of(browser)->nodes.items;
    uint32_t best = 0;
    for (uint32_t i = 0; !browser->place.is_bottom_up && rows[i].end > i + 1; i++) {
        /* What is left of the cost further down may be too little to matter. */
        if (rows[i + 1].width < rows[0].width / 4)
            break;
        if (call_tree_function(browser->tree.rows, &rows[i + 1])->is_own)
            best = i + 1;
    }
    return best;
}

static void find_place(struct browser *browser)
{
    struct tree_state *state = &browser->tree;
    const struct call_tree *tree = tree_of(browser);
    const struct tree_node *rows = tree->nodes.items;
    struct place *place = &browser->place;
    if (state->zoom == NO_ID || rows[state->zoom].key != place->zoom)
        state->zoom = row_with_key(tree, place->zoom);
    if (tree->nodes.count == 0)
        return;
    uint32_t row = state->selected;
    if (row == NO_ID || rows[row].key != place->path)
        row = row_with_key(tree, place->path);
    if (row == NO_ID || find_frame(browser, &rows[row], is_selected) == rows[row].frame_count)
        row = find_widest(browser, is_selected, NO_ID);
    if (row == NO_ID)
        tree_state_select(browser, most_promising_row(browser));
    else
        select_frame(browser, row, find_frame(browser, &rows[row], is_selected));
}

static struct error *make_tree(struct browser *browser)
{
    struct tree_state *state = &browser->tree;
    struct tree_settings settings = {
        .from_leaves = browser->place.is_bottom_up,
        .folds_recursion = !browser->place.is_unfolded,
        .least_fraction = LEAST_FRACTION,
        .most_nodes = SIZE_MAX,
    };
    struct abridgement abridgement = {!browser->place.is_unfolded, .most_nodes = SIZE_MAX};
    struct query query = request_query(browser->request);
    TRY(browser_take_report(browser,
                            call_tree_report_create(&state->report, query, settings, &abridgement),
                            &state->report));
    state->rows = (const struct call_tree_report *)state->report;
    state->lefts = flame_left_edges(&state->rows->tree);
    state->selected = state->zoom = NO_ID;
    return NULL;
}

struct error *tree_state_enter(struct browser *browser)
{
    if (!browser->tree.report)
        TRY(make_tree(browser));
    find_place(browser);
    return NULL;
}

bool tree_row_matches(const struct browser *browser, const struct tree_node *row)
{
    return browser->search.text.size && find_frame(browser, row, is_match) < row->frame_count;
}

const struct report *tree_state_report(const struct browser *browser)
{
    return browser->tree.report;
}

void tree_state_describe(const struct browser *browser, struct pen *pen)
{
    const struct tree_state *state = &browser->tree;
    if (state->selected == NO_ID) {
        pen_write(pen, STYLE_WARM, "No samples are left to show");
        return;
    }
    const struct tree_node *row = &tree_of(browser)->nodes.items[state->selected];
    const struct amounts *amounts = &state->report->amounts;
    AUTO_BUFFER struct buffer text = {0};
    buffer_add_text(&text, "cum ");
    flame_describe_cost(&text, state->report, row);
    if (row->cost.flat && !state->report->summary.has_base)
        buffer_format(&text, "; flat %s", amount_text(amounts, row->cost.flat).text);
    buffer_add_text(&text, "  ");
    pen_write(pen, STYLE_PLAIN, buffer_text(&text));
    buffer_clear(&text);
    if (row->frame_count > 1)
        buffer_format(&text, " (in a run of %u frames; z unfolds)", row->frame_count);
    pen_write_name(pen, (struct paint){STYLE_HEADING}, browser->place.name, buffer_text(&text));
}

bool tree_state_find(struct browser *browser, bool is_next)
{
    const struct tree_node *rows = tree_of(browser)->nodes.items;
    uint32_t selected = browser->tree.selected;
    bool goes_on = is_next && selected != NO_ID && tree_row_matches(browser, &rows[selected]);
    uint32_t row = goes_on ? find_widest(browser, is_match, selected) : NO_ID;
    if (row == NO_ID)
        row = find_widest(browser, is_match, NO_ID);
    if (row != NO_ID)
        select_frame(browser, row, find_frame(browser, &rows[row], is_match));
    return row != NO_ID;
}
