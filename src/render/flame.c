/* A flame graph in text, with the roots at the top. */
#include "render/flame.h"

#include <math.h>

#include "render/flame_parts.h"
#include "render/text.h"

/* The bars of one depth. */
struct line {
    struct buffer text;
    size_t width; /* in columns */
};

double flame_least_fraction(const struct output *output)
{
    return FLAME_SHORTEST_LABEL / (double)output->width;
}

/* In columns: a coloured bar has a left edge, and a plain one has two brackets. */
static size_t border_width(const struct output *output)
{
    return output->has_color ? 1 : 2;
}

static void add_bar(struct line *line, const struct output *output,
                    const struct call_tree_report *flame, const struct tree_node *bar, size_t width)
{
    size_t inside = width - border_width(output);
    AUTO_BUFFER struct buffer label = {0};
    flame_add_label(&label, flame, bar, inside);
    if (output->has_color)
        buffer_format(&line->text, "\033[38;5;16;48;5;%um%s", color_index(flame_color(flame, bar)),
                      output->has_unicode ? "▏" : "|");
    else
        buffer_add_text(&line->text, "[");
    buffer_add(&line->text, buffer_slice(&label));
    size_t spare = inside - text_width(buffer_slice(&label));
    buffer_repeat(&line->text, " ", MIN(spare, 1));
    buffer_repeat(&line->text, output->has_color ? " " : "-", spare - MIN(spare, 1));
    buffer_add_text(&line->text, output->has_color ? "\033[0m" : "]");
}

static void write_text(struct output *output, const struct report *report)
{
    const struct call_tree_report *flame = (const struct call_tree_report *)report;
    const struct call_tree *tree = &flame->tree;
    AUTO_VECTOR name_vector header = {0};
    flame_list_header(flame, &header);
    output_lines(output, header.items, header.count);

    AUTO_FREE int64_t *lefts = flame_left_edges(tree);
    AUTO_FREE struct line *lines = NEW_ARRAY(struct line, tree->height);
    double scale = (double)output->width / (double)MAX(tree->width, 1);
    for (size_t i = 0; i < tree->nodes.count; i++) {
        const struct tree_node *bar = &tree->nodes.items[i];
        struct line *line = &lines[bar->depth];
        size_t left = (size_t)lround((double)lefts[i] * scale);
        size_t right = (size_t)lround((double)(lefts[i] + bar->width) * scale);
        if (right - left < FLAME_SHORTEST_LABEL + border_width(output))
            continue;
        buffer_repeat(&line->text, " ", left - line->width);
        add_bar(line, output, flame, bar, right - left);
        line->width = right;
    }
    for (size_t depth = 0; depth < tree->height; depth++) {
        if (lines[depth].text.size)
            output_format(output, "%s\n", buffer_text(&lines[depth].text));
        buffer_deinit(&lines[depth].text);
    }
}

static void put_json(struct json *json, const struct report *report)
{
    call_tree_renderer.put_json(json, report);
}

const struct renderer flame_renderer = {write_text, put_json};
