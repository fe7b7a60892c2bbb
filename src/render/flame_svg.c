/* A flame graph as a standalone SVG, with the roots at the bottom and a tooltip on each bar. */
#include "render/flame.h"
#include "render/flame_parts.h"
#include "render/text.h"

/* In pixels. */
enum { WIDTH = 1200, MARGIN = 10, ROW_HEIGHT = 17, FONT_SIZE = 12, TEXT_INSET = 3 };
enum { INNER_WIDTH = WIDTH - 2 * MARGIN };
#define NARROWEST_BAR 0.5
#define CHARACTER_WIDTH 7.3

enum { LONGEST_TOOLTIP = 2000 }; /* in characters */

struct rectangle {
    double left;
    double width;
    size_t top;
};

double flame_svg_least_fraction(void)
{
    return NARROWEST_BAR / INNER_WIDTH;
}

static void add_bar(struct buffer *out, const struct call_tree_report *flame,
                    const struct tree_node *bar, struct rectangle box)
{
    const struct report *report = &flame->report;
    const char *name = call_tree_function(flame, bar)->name;
    struct amount_text value =
        (report->summary.has_base ? change_text : amount_text)(&report->amounts, bar->cost.cum);
    AUTO_BUFFER struct buffer text = {0};
    flame_add_label(&text, name, "", LONGEST_TOOLTIP);
    buffer_add_text(out, "<g><title>");
    text_add_xml(out, slice_trim_end(buffer_slice(&text)));
    buffer_format(out,
                  " (%s, %s)</title><rect x=\"%.1f\" y=\"%zu\" width=\"%.1f\" height=\"%d\" "
                  "fill=\"#%06x\"/>",
                  value.text, percent_text(&report->amounts, bar->cost.cum).text, box.left, box.top,
                  box.width, ROW_HEIGHT - 1, color_code(flame_color(flame, bar)));
    double characters = (box.width - 2 * TEXT_INSET) / CHARACTER_WIDTH;
    if (characters >= FLAME_SHORTEST_LABEL) {
        buffer_clear(&text);
        flame_add_label(&text, name, flame_figure(report, bar).text, (size_t)characters);
        buffer_format(out, "<text x=\"%.1f\" y=\"%zu\">", box.left + TEXT_INSET,
                      box.top + FONT_SIZE);
        text_add_xml(out, buffer_slice(&text));
        buffer_add_text(out, "</text>");
    }
    buffer_add_text(out, "</g>\n");
}

static void write_svg(struct output *output, const struct report *report)
{
    const struct call_tree_report *flame = (const struct call_tree_report *)report;
    const struct call_tree *tree = &flame->tree;
    struct buffer *out = &output->text;
    AUTO_VECTOR name_vector header = {0};
    vector_push(&header, flame->title);
    flame_list_header(report, &header);
    size_t bottom = MARGIN + (header.count + 1 + tree->height) * ROW_HEIGHT;
    buffer_format(out,
                  "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
                  "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%zu\" "
                  "viewBox=\"0 0 %d %zu\" font-family=\"monospace\" font-size=\"%d\">\n"
                  "<style>g:hover rect{stroke:#000}</style>\n"
                  "<rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n",
                  WIDTH, bottom + MARGIN, WIDTH, bottom + MARGIN, FONT_SIZE);
    for (size_t i = 0; i < header.count; i++) {
        buffer_format(out, "<text x=\"%d\" y=\"%zu\">", MARGIN,
                      MARGIN + FONT_SIZE + i * ROW_HEIGHT);
        text_add_xml(out, slice_of(header.items[i]));
        buffer_add_text(out, "</text>\n");
    }
    AUTO_FREE int64_t *lefts = flame_left_edges(tree);
    double scale = INNER_WIDTH / (double)MAX(tree->width, 1);
    for (size_t i = 0; i < tree->nodes.count; i++) {
        const struct tree_node *bar = &tree->nodes.items[i];
        struct rectangle box = {
            .left = MARGIN + (double)lefts[i] * scale,
            .width = (double)bar->width * scale,
            .top = bottom - ((size_t)bar->depth + 1) * ROW_HEIGHT,
        };
        if (bar->width)
            add_bar(out, flame, bar, box);
    }
    buffer_add_text(out, "</svg>\n");
}

const struct renderer flame_svg_renderer = {write_svg};
