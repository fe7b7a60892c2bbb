#include "render/flame.h"

#include <math.h>

#include "base/memory.h"
#include "render/palette.h"
#include "render/text.h"

enum { SHORTEST_LABEL = 3 };
enum { SVG_WIDTH = 1200, SVG_MARGIN = 10, SVG_ROW = 17, SVG_FONT = 12, SVG_TEXT_INSET = 3 };
enum { SVG_INNER_WIDTH = SVG_WIDTH - 2 * SVG_MARGIN, LONGEST_TOOLTIP = 2000 };

#define SVG_NARROWEST_BAR 0.5
#define SVG_CHARACTER_WIDTH 7.3

/* In columns: a coloured bar has an edge, and a plain one has two brackets. */
static size_t bar_overhead(const struct output *output)
{
    return output->has_color ? 1 : 2;
}

double flame_least_fraction(const struct output *output, bool is_svg)
{
    return is_svg ? SVG_NARROWEST_BAR / SVG_INNER_WIDTH : SHORTEST_LABEL / (double)output->width;
}

/* By branch: the width of all that lies left of it. */
static int64_t *lay_out(const struct call_tree *tree)
{
    int64_t *lefts = NEW_ARRAY(int64_t, tree->branches.count);
    AUTO_FREE int64_t *next = NEW_ARRAY(int64_t, (size_t)tree->height + 1);
    for (size_t i = 0; i < tree->branches.count; i++) {
        const struct branch *branch = &tree->branches.items[i];
        lefts[i] = next[branch->depth + 1] = next[branch->depth];
        next[branch->depth] += branch->width;
    }
    return lefts;
}

static struct color color_of_branch(const struct view *view, const struct branch *branch)
{
    const double strength = 0.7;
    const struct node *node = &view->nodes.items[branch->node];
    if (view->has_base)
        return color_of_share((double)branch->cost.cum / (double)MAX(branch->width, 1), strength);
    return node->frame == NO_ID ? color_of_share(0, strength) : color_of_name(node->name);
}

/* The name with its share if both fit; else without its scopes; else cut. */
static void add_label(struct buffer *out, const char *name, const char *share, size_t width)
{
    AUTO_BUFFER struct buffer printable = {0};
    text_add_printable(&printable, slice_of(name));
    struct slice label = buffer_slice(&printable);
    const char *arguments = label.data + strcspn(label.data, "<([");
    size_t used = text_width(label);
    for (const char *at = label.data; used > width && at < arguments; at++) {
        if ((*at == '.' || *at == '/' || *at == ':') && at[1] != ':' && at[1]) {
            used -= text_width(slice_between(label.data, at + 1));
            label = slice_between(at + 1, slice_end(label));
        }
    }
    if (used <= width) {
        buffer_add(out, label);
        if (used + 1 + strlen(share) <= width)
            buffer_format(out, " %s", share);
    } else if (width > strlen("..") + 1) {
        buffer_add(out, text_head(label, width - strlen("..")));
        buffer_add_text(out, "..");
    } else {
        buffer_add(out, text_head(label, width));
    }
}

static struct amount_text share_of_branch(const struct view *view, const struct amounts *amounts,
                                          const struct branch *branch)
{
    return view->has_base ? change_text(amounts, branch->cost.cum)
                          : percent_text(amounts, branch->cost.cum);
}

struct canvas {
    struct output *output;
    const struct view *view;
    const struct amounts *amounts;
    struct buffer *rows;
    size_t *row_ends; /* in columns */
};

static void draw_bar(struct canvas *canvas, const struct branch *branch, size_t left, size_t width)
{
    const struct output *output = canvas->output;
    struct buffer *row = &canvas->rows[branch->depth];
    size_t inside = width - bar_overhead(output);
    AUTO_BUFFER struct buffer label = {0};
    add_label(&label, canvas->view->nodes.items[branch->node].name,
              share_of_branch(canvas->view, canvas->amounts, branch).text, inside);
    buffer_repeat(row, " ", left - canvas->row_ends[branch->depth]);
    if (output->has_color)
        buffer_format(row, "\033[38;5;16;48;5;%um%s",
                      color_index(color_of_branch(canvas->view, branch)),
                      output->has_unicode ? "▏" : "|");
    else
        buffer_add_text(row, "[");
    buffer_add(row, buffer_slice(&label));
    size_t spare = inside - text_width(buffer_slice(&label));
    buffer_repeat(row, " ", MIN(spare, 1));
    buffer_repeat(row, output->has_color ? " " : "-", spare - MIN(spare, 1));
    buffer_add_text(row, output->has_color ? "\033[0m" : "]");
    canvas->row_ends[branch->depth] = left + width;
}

void write_flame(struct output *output, const struct view *view, const struct call_tree *tree,
                 const struct amounts *amounts)
{
    AUTO_FREE int64_t *lefts = lay_out(tree);
    AUTO_FREE struct buffer *rows = NEW_ARRAY(struct buffer, tree->height);
    AUTO_FREE size_t *row_ends = NEW_ARRAY(size_t, tree->height);
    struct canvas canvas = {output, view, amounts, rows, row_ends};
    double scale = (double)output->width / (double)MAX(tree->width, 1);
    for (size_t i = 0; i < tree->branches.count; i++) {
        const struct branch *branch = &tree->branches.items[i];
        size_t left = (size_t)lround((double)lefts[i] * scale);
        size_t right = (size_t)lround((double)(lefts[i] + branch->width) * scale);
        if (right - left >= SHORTEST_LABEL + bar_overhead(output))
            draw_bar(&canvas, branch, left, right - left);
    }
    for (size_t depth = 0; depth < tree->height; depth++) {
        if (rows[depth].size)
            output_format(output, "%s\n", buffer_text(&rows[depth]));
        buffer_deinit(&rows[depth]);
    }
}

static void add_svg_bar(struct buffer *out, const struct view *view, const struct amounts *amounts,
                        const struct branch *branch, double left, double width, size_t top)
{
    const char *name = view->nodes.items[branch->node].name;
    AUTO_BUFFER struct buffer text = {0};
    add_label(&text, name, "", LONGEST_TOOLTIP);
    buffer_add_text(out, "<g><title>");
    text_add_xml(out, slice_trim_end(buffer_slice(&text)));
    buffer_format(out,
                  " (%s, %s)</title><rect x=\"%.1f\" y=\"%zu\" width=\"%.1f\" height=\"%d\" "
                  "fill=\"#%06x\"/>",
                  (view->has_base ? change_text : amount_text)(amounts, branch->cost.cum).text,
                  percent_text(amounts, branch->cost.cum).text, left, top, width, SVG_ROW - 1,
                  color_code(color_of_branch(view, branch)));
    double room = (width - 2 * SVG_TEXT_INSET) / SVG_CHARACTER_WIDTH;
    if (room >= SHORTEST_LABEL) {
        buffer_clear(&text);
        add_label(&text, name, share_of_branch(view, amounts, branch).text, (size_t)room);
        buffer_format(out, "<text x=\"%.1f\" y=\"%zu\">", left + SVG_TEXT_INSET, top + SVG_FONT);
        text_add_xml(out, buffer_slice(&text));
        buffer_add_text(out, "</text>");
    }
    buffer_add_text(out, "</g>\n");
}

void write_flame_svg(struct buffer *out, const struct view *view, const struct call_tree *tree,
                     const struct amounts *amounts)
{
    CLEANUP(string_vector_deinit) string_vector lines = {0};
    vector_push(&lines, describe_subject(view));
    summarize_view(view, amounts, view_cum_source(view), &lines);
    if (view->has_base)
        vector_push(&lines, string_copy(FLAME_COMPARISON_NOTE));
    size_t bottom = SVG_MARGIN + (lines.count + 1 + tree->height) * SVG_ROW;
    buffer_format(out,
                  "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
                  "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%zu\" "
                  "viewBox=\"0 0 %d %zu\" font-family=\"monospace\" font-size=\"%d\">\n"
                  "<style>g:hover rect{stroke:#000}</style>\n"
                  "<rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n",
                  SVG_WIDTH, bottom + SVG_MARGIN, SVG_WIDTH, bottom + SVG_MARGIN, SVG_FONT);
    for (size_t i = 0; i < lines.count; i++) {
        buffer_format(out, "<text x=\"%d\" y=\"%zu\">", SVG_MARGIN,
                      SVG_MARGIN + SVG_FONT + i * SVG_ROW);
        text_add_xml(out, slice_of(lines.items[i]));
        buffer_add_text(out, "</text>\n");
    }
    AUTO_FREE int64_t *lefts = lay_out(tree);
    double scale = SVG_INNER_WIDTH / (double)MAX(tree->width, 1);
    for (size_t i = 0; i < tree->branches.count; i++) {
        const struct branch *branch = &tree->branches.items[i];
        if (branch->width)
            add_svg_bar(out, view, amounts, branch, SVG_MARGIN + (double)lefts[i] * scale,
                        (double)branch->width * scale,
                        bottom - ((size_t)branch->depth + 1) * SVG_ROW);
    }
    buffer_add_text(out, "</svg>\n");
}
