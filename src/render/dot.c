#include "render/dot.h"

#include <inttypes.h>
#include <math.h>

#include "base/memory.h"
#include "render/palette.h"
#include "render/text.h"
#include "symbols/names/elision.h"

enum {
    NAME_WIDTH = 28,
    LONGEST_LABEL_NAME = 6 * NAME_WIDTH,
    LEGEND_WIDTH = 110,
    LONGEST_TOOLTIP = 1000, /* even escaped, far below the 16 KiB that Graphviz takes */
    SMALLEST_FONT = 11,
    FONT_GROWTH = 13,
    WEIGHT_RANGE = 100,
    PEN_RANGE = 4,
};

#define BACKGROUND_STRENGTH 0.28
#define TRUE_CYCLE_COLOR "#1f5fbf"
#define FALSE_CYCLE_COLOR "#b020b0"

/* Graphviz reads entities in any string, and backslashes in labels. */
static void add_escaped(struct buffer *out, struct slice text)
{
    for (size_t i = 0; i < text.size; i++) {
        if (text.data[i] == '"' || text.data[i] == '\\')
            buffer_add_byte(out, '\\');
        buffer_add_byte(out, text.data[i]);
        if (text.data[i] == '&')
            buffer_add_text(out, "amp;");
    }
}

static char *printable_within(const char *text, size_t width)
{
    enum { MOST_BYTES_PER_COLUMN = 4 };
    struct buffer shortened = {0};
    text_add_shortened(&shortened, slice_of(text), width);
    /* Combining characters take no columns. */
    size_t size = MIN(shortened.size, width * MOST_BYTES_PER_COLUMN);
    while (size < shortened.size && (shortened.data[size] & 0xc0) == 0x80)
        size--;
    buffer_resize(&shortened, size);
    return buffer_release(&shortened);
}

static void add_text(struct buffer *out, const char *text, size_t width)
{
    AUTO_FREE char *shown = printable_within(text, width);
    add_escaped(out, slice_of(shown));
}

/* As much as fits a line, ending after a scope, a comma or a bracket if there is one. */
static struct slice first_line_of(struct slice name)
{
    struct slice line = text_head(name, NAME_WIDTH);
    if (line.size == name.size)
        return line;
    for (struct slice head = line; head.size > NAME_WIDTH / 4; head.size--) {
        if (slice_ends_with(head, "::") || strchr(" <(/.", head.data[head.size - 1]))
            return head;
    }
    /* A long word stays whole unless it is very long. */
    struct slice longer = text_head(name, (size_t)2 * NAME_WIDTH);
    size_t end = line.size + strcspn(name.data + line.size, ":<(/. ");
    return end <= longer.size ? slice_head(name, end + strspn(name.data + end, ":<(/. ")) : line;
}

static void add_wrapped_name(struct buffer *out, const char *name)
{
    AUTO_FREE char *shown = printable_within(name, LONGEST_LABEL_NAME);
    for (struct slice rest = slice_of(shown); rest.size;) {
        struct slice line = first_line_of(rest);
        add_escaped(out, line);
        buffer_add_text(out, "\\n");
        rest = slice_skip(rest, line.size);
    }
}

static bool shows_cycle_kind(const struct drawing *drawing, bool is_true)
{
    vector_foreach (edge, &drawing->graph->edges) {
        const struct cycle *cycle = cycle_of_edge(drawing->cycles, edge);
        if (cycle && (cycle->kind == CYCLE_RECURSION) == is_true)
            return true;
    }
    return false;
}

static void list_legend(const struct drawing *drawing, string_vector *lines)
{
    const struct graph *graph = drawing->graph;
    const struct trimming *trimming = drawing->trimming;
    vector_push(lines, describe_subject(graph->view));
    summarize_view(graph->view, drawing->amounts, graph->cum_source, lines);
    if (trimming->is_cut)
        vector_push(lines,
                    string_format("Trimmed to %zu boxes, with no cum below %s and no call below %s",
                                  trimming->kept.count,
                                  amount_text(drawing->amounts, trimming->node_cutoff).text,
                                  amount_text(drawing->amounts, trimming->edge_cutoff).text));
    vector_push(lines, string_copy(graph->view->has_base
                                       ? "Red grew and green shrank. Larger type: more flat change"
                                       : "Larger type: more flat. Redder: more cum"));
    bool has_dots = false;
    vector_foreach (edge, &graph->edges)
        has_dots |= edge->is_indirect;
    if (has_dots)
        vector_push(lines, string_copy("Dotted: through functions that are not shown"));
    if (shows_cycle_kind(drawing, true))
        vector_push(lines, string_copy("Blue: recursion"));
    if (shows_cycle_kind(drawing, false))
        vector_push(lines, string_copy("Dashed purple: a cycle that no stack shows; see `cycles`"));
}

static void write_legend(struct buffer *out, const struct drawing *drawing)
{
    CLEANUP(string_vector_deinit) string_vector lines = {0};
    list_legend(drawing, &lines);
    buffer_add_text(out, "  label=\"");
    vector_foreach (line, &lines) {
        add_text(out, *line, LEGEND_WIDTH);
        buffer_add_text(out, "\\l");
    }
    buffer_add_text(out, "\"\n");
}

static void add_figures(struct buffer *out, const struct drawing *drawing,
                        const struct vertex *vertex)
{
    const struct amounts *amounts = drawing->amounts;
    struct cost cost = vertex->cost;
    if (cost.flat)
        buffer_format(out, "%s (%s)", amount_text(amounts, cost.flat).text,
                      percent_text(amounts, cost.flat).text);
    else
        buffer_add_text(out, "0");
    if (cost.cum != cost.flat)
        buffer_format(out, "%sof %s (%s)", cost.flat ? "\\n" : " ",
                      amount_text(amounts, cost.cum).text, percent_text(amounts, cost.cum).text);
    if (vertex->calls)
        buffer_format(out, "\\n%" PRId64 " call%s", vertex->calls, plural((uint64_t)vertex->calls));
}

static void write_vertex(struct buffer *out, const struct drawing *drawing, uint32_t index,
                         int64_t greatest_flat)
{
    const struct vertex *vertex = &drawing->graph->vertices.items[index];
    const struct node *node = graph_node(drawing->graph, index);
    double share = amount_share(drawing->amounts, vertex->cost.cum);
    double size = sqrt((double)llabs(vertex->cost.flat) / (double)greatest_flat);
    buffer_format(out, "  N%u [label=\"", index);
    bool is_function =
        node->group != NO_ID && !node->file && !slice_ends_with(slice_of(node->name), "]");
    AUTO_FREE char *name =
        is_function ? name_without_packages(node->name) : string_copy(node->name);
    add_wrapped_name(out, name);
    add_figures(out, drawing, vertex);
    buffer_add_text(out, "\" tooltip=\"");
    add_text(out,
             node->group == NO_ID
                 ? node->name
                 : drawing->graph->view->naming.groups.items[node->group].full_name,
             LONGEST_TOOLTIP);
    buffer_format(out, "\" fontsize=%ld color=\"#%06x\" fillcolor=\"#%06x\"%s]\n",
                  SMALLEST_FONT + lround(FONT_GROWTH * size), color_code(color_of_share(share, 1)),
                  color_code(color_of_share(share, BACKGROUND_STRENGTH)),
                  node->frame == NO_ID ? " shape=octagon" : "");
}

static void write_edge(struct buffer *out, const struct drawing *drawing, const struct edge *edge)
{
    const struct cycle *cycle = cycle_of_edge(drawing->cycles, edge);
    bool is_false = cycle && cycle->kind != CYCLE_RECURSION;
    double share = amount_share(drawing->amounts, edge->value);
    double size = fmin(fabs(share), 1);
    buffer_format(out, "  N%u -> N%u [label=\"", edge->caller, edge->callee);
    if (edge->value || !edge->calls)
        buffer_format(out, " %s\\l", amount_text(drawing->amounts, edge->value).text);
    if (edge->calls)
        buffer_format(out, " %" PRId64 " call%s\\l", edge->calls, plural((uint64_t)edge->calls));
    if (!edge->is_ever_called)
        buffer_add_text(out, " (inline)\\l");
    buffer_format(out, "\" weight=%ld penwidth=%.1f", 1 + lround(WEIGHT_RANGE * size),
                  1 + PEN_RANGE * size);
    if (cycle)
        buffer_format(out, " color=\"%s\" class=\"%s\" tooltip=\"cycle: %s\"",
                      is_false ? FALSE_CYCLE_COLOR : TRUE_CYCLE_COLOR, cycle_kind_name(cycle->kind),
                      cycle_kind_name(cycle->kind));
    else
        buffer_format(out, " color=\"#%06x\"", color_code(color_of_share(share, 1)));
    if (edge->is_indirect || is_false)
        buffer_format(out, " style=%s", edge->is_indirect ? "dotted" : "dashed");
    buffer_add_text(out, "]\n");
}

void write_dot(struct buffer *out, const struct drawing *drawing)
{
    const struct graph *graph = drawing->graph;
    buffer_add_text(out, "digraph profile {\n"
                         "  graph [fontname=Helvetica fontsize=13 labelloc=t labeljust=l "
                         "ranksep=0.3 nodesep=0.25]\n"
                         "  node [fontname=Helvetica shape=box style=filled]\n"
                         "  edge [fontname=Helvetica fontsize=10]\n");
    write_legend(out, drawing);
    int64_t greatest_flat = 1;
    vector_foreach (vertex, &drawing->trimming->kept)
        greatest_flat = MAX(greatest_flat, llabs(graph->vertices.items[*vertex].cost.flat));
    vector_foreach (vertex, &drawing->trimming->kept)
        write_vertex(out, drawing, *vertex, greatest_flat);
    vector_foreach (edge, &graph->edges)
        write_edge(out, drawing, edge);
    buffer_add_text(out, "}\n");
}
