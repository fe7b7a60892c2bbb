#include "render/tree_report.h"

#include "base/memory.h"
#include "render/text.h"

enum { FIGURES_WIDTH = 28, INDENT_WIDTH = 2, SHORTEST_NAME = 24 };

struct lines {
    const char *fork;
    const char *last_fork;
    const char *bar;
};

static const struct lines unicode_lines = {"├ ", "└ ", "│ "};
static const struct lines ascii_lines = {"+ ", "` ", "| "};

/* The indentation that a branch's children start with. */
struct level {
    size_t bytes;
    size_t columns;
};

void write_call_tree(struct output *output, const struct view *view, const struct call_tree *tree,
                     const struct amounts *amounts)
{
    const struct lines *lines = output->has_unicode ? &unicode_lines : &ascii_lines;
    size_t room = output->width - MIN(output->width, FIGURES_WIDTH);
    bool aligns_chains = (size_t)tree->height * INDENT_WIDTH + SHORTEST_NAME > room;
    if (aligns_chains)
        output_line(output, STYLE_PLAIN,
                    "A row without a fork is the only branch of the one above");

    AUTO_TABLE struct table table = {.layout = "RRRL"};
    AUTO_FREE struct level *levels = NEW_ARRAY(struct level, (size_t)tree->height + 1);
    AUTO_BUFFER struct buffer indent = {0};
    table_add_headings(&table, "cum|cum%|flat|name");
    vector_foreach (branch, &tree->branches) {
        struct level level = levels[branch->depth];
        bool forks = branch->depth && !(aligns_chains && branch->is_only);
        if (branch->depth == 0 && branch != tree->branches.items)
            table_end_row(&table);
        buffer_resize(&indent, level.bytes);
        AUTO_BUFFER struct buffer name = {0};
        AUTO_BUFFER struct buffer row = {0};
        text_add_printable(&name, slice_of(view->nodes.items[branch->node].name));
        buffer_format(&name, "%s%s", inline_mark(&branch->cost),
                      branch->is_folded ? " (recursive)" : "");
        buffer_format(&row, "%s%s", buffer_text(&indent),
                      !forks            ? ""
                      : branch->is_last ? lines->last_fork
                                        : lines->fork);
        level.columns += forks ? INDENT_WIDTH : 0;
        size_t name_room = MAX(room - MIN(room, level.columns), SHORTEST_NAME);
        text_add_shortened(&row, buffer_slice(&name), output->is_terminal ? name_room : SIZE_MAX);
        buffer_add_text(&indent, !forks ? "" : branch->is_last ? "  " : lines->bar);
        levels[branch->depth + 1] = (struct level){indent.size, level.columns};

        table_add_amount(&table, amounts, STYLE_PLAIN, branch->cost.cum);
        table_add(&table, style_of_share(amount_share(amounts, branch->cost.flat)),
                  branch->cost.flat ? amount_text(amounts, branch->cost.flat).text : ".");
        table_add(&table, STYLE_PLAIN, buffer_text(&row));
        table_end_row(&table);
    }
    table_write(&table, output);
}

void put_call_tree(json_t *report, const struct view *view, const struct call_tree *tree,
                   const struct amounts *amounts)
{
    json_t *rows = put_array(report, "rows");
    vector_foreach (branch, &tree->branches) {
        json_t *row = append_object(rows);
        put_text(row, "name", view->nodes.items[branch->node].name);
        put_integer(row, "depth", branch->depth);
        put_amount(row, "flat", amounts, branch->cost.flat);
        put_amount(row, "cum", amounts, branch->cost.cum);
        put_boolean(row, "recursive", branch->is_folded);
    }
}
