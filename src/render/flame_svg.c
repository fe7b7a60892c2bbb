/* A flame graph as a standalone SVG, with the roots at the top and a tooltip on each bar. Its
 * script only adds to a picture that is complete without it. */
#include "render/flame.h"
#include "render/flame_parts.h"
#include "render/flame_script.h"
#include "render/short_names.h"
#include "render/text.h"

/* In pixels. */
enum {
    WIDTH = 1200,
    MARGIN = 10,
    ROW_HEIGHT = 17,
    FONT_SIZE = 12,
    TEXT_INSET = 3,
    STUB_HEIGHT = 4
};
enum { INNER_WIDTH = WIDTH - 2 * MARGIN };
#define NARROWEST_BAR 0.2
#define CHARACTER_WIDTH 7.3

/* In characters. */
enum { LONGEST_TOOLTIP_NAME = 2000, LONGEST_TITLE = 110, LONGEST_HEADER_LINE = 160 };

/* Bars fill at least this share of the rows that show at first, unless those are few. */
#define LEAST_FILL 0.6
enum { FEWEST_ROWS = 12 };

struct picture {
    const struct call_tree_report *flame;
    struct buffer *out;
    const int64_t *lefts;
    double scale;
    size_t top;        /* of the roots */
    size_t shown_rows; /* deeper bars appear on zooming */
};

double flame_svg_least_fraction(void)
{
    return NARROWEST_BAR / INNER_WIDTH;
}

/* A few thin, deep stacks must not make most of the picture blank. */
static size_t count_rows_to_show(const struct call_tree *tree)
{
    AUTO_FREE double *fills = NEW_ARRAY(double, tree->height);
    vector_foreach (bar, &tree->nodes)
        fills[bar->depth] += (double)bar->width / (double)MAX(tree->width, 1);
    size_t rows = 0;
    for (double fill = 0; rows < tree->height; rows++) {
        fill += fills[rows];
        if (rows >= FEWEST_ROWS && fill < LEAST_FILL * (double)(rows + 1))
            break;
    }
    return rows;
}

static void add_xml_within(struct buffer *out, const char *text, size_t width)
{
    AUTO_BUFFER struct buffer shortened = {0};
    text_add_shortened(&shortened, slice_of(text), width);
    text_add_xml(out, buffer_slice(&shortened));
}

/* The name and the figures, and then a line for each further frame of a folded run. */
static void add_tooltip(const struct picture *picture, const struct tree_node *bar)
{
    AUTO_BUFFER struct buffer cost = {0};
    flame_describe_cost(&cost, &picture->flame->report, bar);
    buffer_add_text(picture->out, "<title>");
    for (size_t i = 0; i < bar->frame_count; i++) {
        buffer_add_text(picture->out, i ? "\n" : "");
        add_xml_within(picture->out, call_tree_frame(picture->flame, bar, i)->name,
                       LONGEST_TOOLTIP_NAME);
        if (i == 0) {
            buffer_add_text(picture->out, " (");
            text_add_xml(picture->out, buffer_slice(&cost));
            buffer_add_text(picture->out, ")");
        }
    }
    buffer_add_text(picture->out, "</title>");
}

/* The attributes are for the script, which makes new labels as it zooms. */
static void open_group(const struct picture *picture, const struct tree_node *bar)
{
    struct buffer *out = picture->out;
    AUTO_BUFFER struct buffer name = {0};
    AUTO_BUFFER struct buffer core = {0};
    text_add_shortened(&name, slice_of(call_tree_function(picture->flame, bar)->name),
                       LONGEST_TOOLTIP_NAME);
    add_core_of_name(&core, buffer_text(&name), 0);
    buffer_format(out, "<g data-depth=\"%u\" data-figure=\"", bar->depth);
    text_add_xml(out, slice_of(flame_figure(&picture->flame->report, bar).text));
    if (core.size < name.size) {
        buffer_add_text(out, "\" data-short=\"");
        text_add_xml(out, buffer_slice(&core));
    }
    buffer_add_text(out, bar->depth < picture->shown_rows ? "\">" : "\" display=\"none\">");
}

static double left_of(const struct picture *picture, const struct tree_node *bar)
{
    return MARGIN + (double)picture->lefts[bar - picture->flame->tree.nodes.items] * picture->scale;
}

static void add_rectangle(const struct picture *picture, const struct tree_node *bar, int height)
{
    buffer_format(
        picture->out, "<rect x=\"%.3f\" y=\"%zu\" width=\"%.3f\" height=\"%d\" fill=\"#%06x\"/>",
        left_of(picture, bar), picture->top + (size_t)bar->depth * ROW_HEIGHT,
        (double)bar->width * picture->scale, height, color_code(flame_color(picture->flame, bar)));
}

static void add_bar(const struct picture *picture, const struct tree_node *bar)
{
    open_group(picture, bar);
    add_tooltip(picture, bar);
    add_rectangle(picture, bar, ROW_HEIGHT - 1);
    AUTO_BUFFER struct buffer label = {0};
    double characters = ((double)bar->width * picture->scale - 2 * TEXT_INSET) / CHARACTER_WIDTH;
    if (characters >= FLAME_SHORTEST_LABEL)
        flame_add_label(&label, picture->flame, bar, (size_t)characters);
    buffer_format(picture->out, "<text x=\"%.3f\" y=\"%zu\">", left_of(picture, bar) + TEXT_INSET,
                  picture->top + (size_t)bar->depth * ROW_HEIGHT + FONT_SIZE);
    text_add_xml(picture->out, buffer_slice(&label));
    buffer_add_text(picture->out, "</text></g>\n");
}

static void add_bars(const struct picture *picture)
{
    const struct call_tree *tree = &picture->flame->tree;
    buffer_add_text(picture->out, "<g id=\"more\">");
    vector_foreach (bar, &tree->nodes) {
        if (bar->depth == picture->shown_rows)
            add_rectangle(picture, bar, STUB_HEIGHT);
    }
    buffer_format(picture->out, "</g>\n<g id=\"bars\" data-layout=\"%d %d %d %.1f %d\">\n", MARGIN,
                  INNER_WIDTH, ROW_HEIGHT, CHARACTER_WIDTH, TEXT_INSET);
    vector_foreach (bar, &tree->nodes) {
        if (bar->width)
            add_bar(picture, bar);
    }
    buffer_add_text(picture->out, "</g>\n");
}

static void add_head(const struct picture *picture, const name_vector *header)
{
    size_t height = picture->top + picture->shown_rows * ROW_HEIGHT + MARGIN;
    buffer_format(
        picture->out,
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%zu\" "
        "viewBox=\"0 0 %d %zu\" font-family=\"monospace\" font-size=\"%d\">\n"
        "<style>#bars rect{stroke:#fff;stroke-width:.3}#bars g:hover "
        "rect{stroke:#000;stroke-width:1}"
        "#bars,#controls{cursor:pointer}</style>\n"
        "<rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n"
        "<text id=\"controls\" x=\"%d\" y=\"%d\" text-anchor=\"end\" fill=\"#1f5fbf\"/>\n",
        WIDTH, height, WIDTH, height, FONT_SIZE, WIDTH - MARGIN, MARGIN + FONT_SIZE);
    for (size_t i = 0; i < header->count; i++) {
        buffer_format(picture->out, "<text x=\"%d\" y=\"%zu\"%s>", MARGIN,
                      MARGIN + FONT_SIZE + i * ROW_HEIGHT, i ? "" : " font-weight=\"bold\"");
        add_xml_within(picture->out, header->items[i], i ? LONGEST_HEADER_LINE : LONGEST_TITLE);
        buffer_add_text(picture->out, "</text>\n");
    }
}

static void write_svg(struct output *output, const struct report *report)
{
    const struct call_tree_report *flame = (const struct call_tree_report *)report;
    AUTO_FREE int64_t *lefts = flame_left_edges(&flame->tree);
    struct picture picture = {
        .flame = flame,
        .out = &output->text,
        .lefts = lefts,
        .scale = INNER_WIDTH / (double)MAX(flame->tree.width, 1),
        .shown_rows = count_rows_to_show(&flame->tree),
    };
    AUTO_VECTOR name_vector header = {0};
    vector_push(&header, flame->title);
    flame_list_header(flame, &header);
    if (picture.shown_rows < flame->tree.height)
        vector_push(&header, "The stubs in the last row go deeper: zoom in to see the rest");
    picture.top = MARGIN + header.count * ROW_HEIGHT + MARGIN;

    add_head(&picture, &header);
    add_bars(&picture);
    buffer_add_text(picture.out, "<script><![CDATA[\n");
    for (const char *const *piece = flame_script; *piece; piece++)
        buffer_add_text(picture.out, *piece);
    buffer_add_text(picture.out, "]]></script>\n</svg>\n");
}

const struct renderer flame_svg_renderer = {write_svg};
