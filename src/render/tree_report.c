#include "render/tree_report.h"

#include "base/memory.h"

enum { FIGURES_WIDTH = 28, INDENT_WIDTH = 2, SHORTEST_NAME = 24 };

/* What a branch puts before its own name, and before the names below it. */
struct joint {
    const char *own;
    const char *below;
};

static struct joint joint_of(const struct branch *branch, bool has_unicode)
{
    if (branch->is_last)
        return (struct joint){has_unicode ? "└ " : "` ", "  "};
    return has_unicode ? (struct joint){"├ ", "│ "} : (struct joint){"+ ", "| "};
}

void write_call_tree(struct output *output, const struct view *view, const struct call_tree *tree,
                     const struct amounts *amounts)
{
    size_t room = output->width - MIN(output->width, FIGURES_WIDTH);
    bool aligns_chains = (size_t)tree->height * INDENT_WIDTH + SHORTEST_NAME > room;
    if (aligns_chains)
        output_line(output, STYLE_PLAIN,
                    "A row without a fork is the only branch of the one above");

    AUTO_TABLE struct table table = {.layout = "RRRL", .name_lines = 1};
    AUTO_FREE size_t *indent_sizes = NEW_ARRAY(size_t, (size_t)tree->height + 1);
    AUTO_BUFFER struct buffer indent = {0};
    table_add_headings(&table, "cum|cum%|flat|name");
    vector_foreach (branch, &tree->branches) {
        bool forks = branch->depth && !(aligns_chains && branch->is_only);
        if (branch->depth == 0 && branch != tree->branches.items)
            table_end_row(&table);
        buffer_resize(&indent, indent_sizes[branch->depth]);
        struct joint joint = forks ? joint_of(branch, output->has_unicode) : (struct joint){"", ""};
        AUTO_FREE char *row = string_format(
            "%s%s%s%s%s", buffer_text(&indent), joint.own, view->nodes.items[branch->node].name,
            inline_mark(&branch->cost), branch->is_folded ? " (recursive)" : "");
        buffer_add_text(&indent, joint.below);
        indent_sizes[branch->depth + 1] = indent.size;

        table_add_amount(&table, amounts, STYLE_PLAIN, branch->cost.cum);
        table_add(&table, style_of_share(amount_share(amounts, branch->cost.flat)),
                  branch->cost.flat ? amount_text(amounts, branch->cost.flat).text : ".");
        table_add(&table, STYLE_PLAIN, row);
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
