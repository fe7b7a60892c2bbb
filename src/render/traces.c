#include "render/json_parts.h"
#include "render/text_parts.h"
#include "report/stacks.h"

static void write_stack(struct output *output, const struct stacks_report *stacks,
                        const struct stack_sum *row)
{
    const struct report *report = &stacks->report;
    AUTO_BUFFER struct buffer labels = {0};
    add_labels(&labels, report->view.recording, stacks->shown_labels[row->labels]);
    output_format(output, "\n");
    output_line(output, STYLE_HEADING, "%s (%s)%s", amount_text(&report->amounts, row->value).text,
                percent_text(&report->amounts, row->value).text, buffer_text(&labels));
    struct id_list nodes = stacks_report_nodes(stacks, row);
    AUTO_TABLE struct table table = {.layout = "l"};
    for (size_t i = 0; i < nodes.count; i++) {
        const struct report_node *node = report->nodes[nodes.items[i]];
        table_add_name(&table, style_of_node(report, node), "    ", node->name, "");
        table_end_row(&table);
    }
    table_write(&table, output);
}

static void write_text(struct output *output, const struct report *report)
{
    const struct stacks_report *stacks = (const struct stacks_report *)report;
    write_header(output, report);
    for (size_t i = 0; i < stacks->stacks.sums.count && output_flush(output); i++)
        write_stack(output, stacks, &stacks->stacks.sums.items[i]);
}

static void put_stack(struct json *json, const struct stacks_report *stacks,
                      const struct stack_sum *row)
{
    const struct report *report = &stacks->report;
    json_begin_object(json, NULL);
    json_put_amount(json, "value", &report->amounts, row->value);
    json_begin_array(json, "frames");
    struct id_list nodes = stacks_report_nodes(stacks, row);
    for (size_t i = 0; i < nodes.count; i++)
        json_put_text(json, NULL, report->nodes[nodes.items[i]]->name);
    json_end_array(json);
    json_put_labels(json, report->view.recording, stacks->shown_labels[row->labels]);
    json_end_object(json);
}

static void put_json(struct json *json, const struct report *report)
{
    const struct stacks_report *stacks = (const struct stacks_report *)report;
    json_put_summary(json, report);
    json_begin_array(json, "traces");
    for (size_t i = 0; i < stacks->stacks.sums.count && output_flush(json->output); i++)
        put_stack(json, stacks, &stacks->stacks.sums.items[i]);
    json_end_array(json);
}

const struct renderer traces_renderer = {write_text, put_json};
