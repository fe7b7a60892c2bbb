#include "render/jump_lines.h"

/* More lines side by side could not be followed. A jump that gets no lane shows its direction. */
enum { MOST_LANES = 5 };

enum side { UP = 1, DOWN = 2, RIGHT = 4, LEFT = 8, SIDE_SETS = 16 };
enum tip { TIP_NONE, TIP_LEAVES, TIP_ARRIVES, TIP_GOES_UP, TIP_GOES_DOWN, TIP_COUNT };

static const char *const unicode_cells[SIDE_SETS] = {
    " ", "│", "│", "│", "─", "└", "┌", "├", "─", "┘", "┐", "┤", "─", "┴", "┬", "┼",
};
static const char *const ascii_cells[SIDE_SETS] = {
    " ", "|", "|", "|", "-", "`", ",", "+", "-", "+", "+", "+", "-", "+", "+", "+",
};
static const char *const unicode_tips[TIP_COUNT] = {" ", "─", ">", "↑", "↓"};
static const char *const ascii_tips[TIP_COUNT] = {" ", "-", ">", "^", "v"};

/* All jumps to one target, which share a lane. */
struct bundle {
    uint32_t target;
    uint32_t first, last; /* the rows that it spans */
    bool is_hot;          /* some instruction in a loop that it closes has a cost */
};

typedef VECTOR(struct bundle) bundle_vector;

static int compare_bundles(const void *first, const void *second)
{
    const struct bundle *a = first;
    const struct bundle *b = second;
    int result = COMPARE(b->is_hot, a->is_hot);
    if (!result)
        result = COMPARE(a->last - a->first, b->last - b->first);
    return result ? result : COMPARE(a->target, b->target);
}

/* Hot loops get their lanes first, and then the shortest jumps. */
static void find_bundles(const struct code_section *section, const struct grouping *jumps,
                         bundle_vector *bundles)
{
    size_t count = section->rows.count;
    AUTO_FREE size_t *costly_before = NEW_ARRAY(size_t, count + 1);
    for (size_t i = 0; i < count; i++)
        costly_before[i + 1] = costly_before[i] + (section->rows.items[i].cum != 0);
    for (uint32_t target = 0; target < count; target++) {
        struct id_list sources = grouping_items(jumps, target);
        if (sources.count == 0)
            continue;
        uint32_t last = MAX(sources.items[sources.count - 1], target);
        vector_push(bundles, (struct bundle){target, MIN(sources.items[0], target), last,
                                             last > target &&
                                                 costly_before[last + 1] > costly_before[target]});
    }
    vector_sort(bundles, compare_bundles);
}

static uint8_t *cell_at(const struct jump_lines *lines, size_t row, size_t lane)
{
    return &lines->cells[row * MOST_LANES + lane];
}

/* MOST_LANES if there is none. */
static size_t find_free_lane(const struct jump_lines *lines, const struct bundle *bundle)
{
    size_t lane = 0;
    for (size_t row = bundle->first; row <= bundle->last && lane < MOST_LANES; row++) {
        if (*cell_at(lines, row, lane) & (UP | DOWN)) {
            lane++;
            row = (size_t)bundle->first - 1;
        }
    }
    return lane;
}

static void join_to_lane(struct jump_lines *lines, size_t row, size_t lane, enum tip tip)
{
    *cell_at(lines, row, lane) |= RIGHT;
    for (size_t inner = 0; inner < lane; inner++)
        *cell_at(lines, row, inner) |= LEFT | RIGHT;
    if (lines->tips[row] != TIP_ARRIVES)
        lines->tips[row] = (uint8_t)tip;
}

static void draw_bundle(struct jump_lines *lines, const struct bundle *bundle,
                        struct id_list sources)
{
    size_t lane = find_free_lane(lines, bundle);
    if (lane == MOST_LANES) {
        for (size_t i = 0; i < sources.count; i++) {
            uint8_t *tip = &lines->tips[sources.items[i]];
            if (*tip == TIP_NONE)
                *tip = sources.items[i] > bundle->target ? TIP_GOES_UP : TIP_GOES_DOWN;
        }
        return;
    }
    lines->lane_count = MAX(lines->lane_count, lane + 1);
    for (size_t row = bundle->first; row < bundle->last; row++) {
        *cell_at(lines, row, lane) |= DOWN;
        *cell_at(lines, row + 1, lane) |= UP;
    }
    for (size_t i = 0; i < sources.count; i++)
        join_to_lane(lines, sources.items[i], lane, TIP_LEAVES);
    join_to_lane(lines, bundle->target, lane, TIP_ARRIVES);
}

void jump_lines_init(struct jump_lines *lines, const struct code_section *section)
{
    size_t count = section->rows.count;
    *lines = (struct jump_lines){.cells = NEW_ARRAY(uint8_t, count * MOST_LANES),
                                 .tips = NEW_ARRAY(uint8_t, count)};
    CLEANUP(grouping_deinit) struct grouping jumps;
    grouping_init_by(&jumps, count + 1, &section->rows, target_row);
    AUTO_VECTOR bundle_vector bundles = {0};
    find_bundles(section, &jumps, &bundles);
    vector_foreach (bundle, &bundles)
        draw_bundle(lines, bundle, grouping_items(&jumps, bundle->target));
}

void jump_lines_deinit(struct jump_lines *lines)
{
    free(lines->cells);
    free(lines->tips);
}

void jump_lines_add_margin(const struct jump_lines *lines, size_t row, bool is_above,
                           bool has_unicode, struct buffer *out)
{
    for (size_t lane = lines->lane_count; lane-- > 0;) {
        unsigned sides = *cell_at(lines, row, lane) & (is_above ? UP : SIDE_SETS - 1);
        buffer_add_text(out, (has_unicode ? unicode_cells : ascii_cells)[sides]);
    }
    enum tip tip = is_above ? TIP_NONE : lines->tips[row];
    if (lines->lane_count)
        buffer_format(out, "%s ", (has_unicode ? unicode_tips : ascii_tips)[tip]);
}
