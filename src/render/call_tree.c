/* A call tree as indented text. */
#include "report/call_tree.h"

#include "render/json_parts.h"
#include "render/text.h"
#include "render/text_parts.h"

enum { FIGURES_WIDTH = 28, INDENT_WIDTH = 2, ROOMY_NAME = 44 };

/* The lines that tie a row to its parent. */
struct connector {
    const char *own;   /* before the row's name */
    const char *below; /* in the same column, in the rows of its descendants */
};

static struct connector connector_of(const struct tree_node *row, bool has_unicode)
{
    if (row->is_last)
        return (struct connector){has_unicode ? "└ " : "` ", "  "};
    return has_unicode ? (struct connector){"├ ", "│ "} : (struct connector){"+ ", "| "};
}

/* The innermost of a row's lines, if not all fit. The caller frees the result. */
static char *lines_within(struct slice lines, size_t width)
{
    if (text_width(lines) <= width)
        return slice_copy(lines);
    return string_format("<%.*s", SLICE_PRINTF(text_tail(lines, width - MIN(width, 1))));
}

static void write_text(struct output *output, const struct report *report)
{
    const struct call_tree_report *result = (const struct call_tree_report *)report;
    const struct call_tree *tree = &result->tree;
    const struct amounts *amounts = &report->amounts;
    size_t room = output->width - MIN(output->width, FIGURES_WIDTH);
    bool indents_only_forks = (size_t)tree->height * INDENT_WIDTH + ROOMY_NAME > room;
    size_t widest_lines = output->fits_width ? room / 2 : SIZE_MAX;
    write_header(output, report);
    if (indents_only_forks)
        output_line(output, STYLE_PLAIN,
                    "A row that is not indented further is the only child of the row above");

    AUTO_TABLE struct table table = {.layout = "RRRL"};
    AUTO_FREE size_t *indent_sizes = NEW_ARRAY(size_t, (size_t)tree->height + 1); /* by depth */
    AUTO_BUFFER struct buffer indent = {0};
    table_add_headings(&table, "cum|cum%|flat|name");
    vector_foreach (row, &tree->nodes) {
        if (row->depth == 0 && row != tree->nodes.items)
            table_end_row(&table);
        struct connector connector = {"", ""};
        if (row->depth && !(indents_only_forks && row->is_only))
            connector = connector_of(row, output->has_unicode);
        buffer_resize(&indent, indent_sizes[row->depth]);

        table_add_amount(&table, amounts, STYLE_PLAIN, row->cost.cum);
        table_add(&table, style_of_share(amount_share(amounts, row->cost.flat)),
                  row->cost.flat ? amount_text(amounts, row->cost.flat).text : ".");
        buffer_add_text(&indent, connector.own);
        AUTO_FREE char *lines = lines_within(buffer_slice(&indent), widest_lines);
        AUTO_FREE char *remarks = tree_row_remarks(row);
        const struct report_node *node = call_tree_function(result, row);
        table_add_name(&table, style_of_node(report, node), lines, node->name, remarks);
        table_end_row(&table);

        buffer_resize(&indent, indent_sizes[row->depth]);
        buffer_add_text(&indent, connector.below);
        indent_sizes[row->depth + 1] = indent.size;
    }
    table_write(&table, output);
}

/* The rows are a flat list, each with its depth, so that no tree is too deep for a JSON parser. */
static void put_json(struct json *json, const struct report *report)
{
    const struct call_tree_report *result = (const struct call_tree_report *)report;
    json_put_summary(json, report);
    json_begin_array(json, "rows");
    vector_foreach (row, &result->tree.nodes) {
        json_begin_object(json, NULL);
        json_put_text(json, "name", call_tree_function(result, row)->name);
        json_put_integer(json, "depth", row->depth);
        json_put_amount(json, "flat", &report->amounts, row->cost.flat);
        json_put_amount(json, "cum", &report->amounts, row->cost.cum);
        json_put_boolean(json, "recursive", row->is_recursive);
        json_end_object(json);
    }
    json_end_array(json);
}

const struct renderer call_tree_renderer = {write_text, put_json};
