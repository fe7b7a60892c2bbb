#include "render/flame_parts.h"

#include "render/text.h"

int64_t *flame_left_edges(const struct call_tree *tree)
{
    int64_t *lefts = NEW_ARRAY(int64_t, tree->nodes.count);
    AUTO_FREE int64_t *next = NEW_ARRAY(int64_t, (size_t)tree->height + 1); /* by depth */
    for (size_t i = 0; i < tree->nodes.count; i++) {
        const struct tree_node *bar = &tree->nodes.items[i];
        lefts[i] = next[bar->depth + 1] = next[bar->depth];
        next[bar->depth] += bar->width;
    }
    return lefts;
}

void flame_list_header(const struct report *report, name_vector *lines)
{
    list_header_lines(report, lines);
    if (report->summary.has_base)
        vector_push(lines, "Widths are of the new profile; red grew and green shrank");
}

struct color flame_color(const struct call_tree_report *flame, const struct tree_node *bar)
{
    const double strength = 0.7;
    const struct report_node *node = call_tree_function(flame, bar);
    if (flame->report.summary.has_base)
        return color_of_share((double)bar->cost.cum / (double)MAX(bar->width, 1), strength);
    return node->is_synthetic ? color_of_share(0, strength) : color_of_name(node->name);
}

struct amount_text flame_figure(const struct report *report, const struct tree_node *bar)
{
    return report->summary.has_base ? change_text(&report->amounts, bar->cost.cum)
                                    : percent_text(&report->amounts, bar->cost.cum);
}

void flame_add_label(struct buffer *out, const char *name, const char *figure, size_t width)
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
        if (used + 1 + strlen(figure) <= width)
            buffer_format(out, " %s", figure);
    } else if (width > strlen("..") + 1) {
        buffer_add(out, text_head(label, width - strlen("..")));
        buffer_add_text(out, "..");
    } else {
        buffer_add(out, text_head(label, width));
    }
}
