#include "report/top.h"

#include "render/json_parts.h"
#include "render/text_parts.h"

enum { SUM_COLUMN = 2 };

static void add_call_columns(struct table *table, const struct top_report *top,
                             const struct function_row *row)
{
    const struct amounts *amounts = &top->report.amounts;
    bool has_averages = row->calls && top->has_costs_per_call;
    table_add_calls(table, STYLE_PLAIN, row->calls);
    table_add(table, STYLE_PLAIN,
              has_averages ? average_text(amounts, row->cost.flat, row->calls).text : "");
    table_add(table, STYLE_PLAIN,
              has_averages ? average_text(amounts, row->cost.cum, row->calls).text : "");
}

static void write_text(struct output *output, const struct report *report)
{
    const struct top_report *top = (const struct top_report *)report;
    const struct amounts *amounts = &report->amounts;
    AUTO_TABLE struct table table = {.layout = top->counts_calls ? "RRRRRRRRL" : "RRRRRL",
                                     .spare_column = SUM_COLUMN};
    table_add_headings(&table, top->counts_calls
                                   ? "flat|flat%|sum%|cum|cum%|calls|self/call|total/call|name"
                                   : "flat|flat%|sum%|cum|cum%|name");
    int64_t sum = 0;
    for (size_t i = 0; i < top->row_count; i++) {
        const struct function_row *row = &top->rows[i];
        sum += row->cost.flat;
        table_add_amount(&table, amounts, style_of_share(amount_share(amounts, row->cost.flat)),
                         row->cost.flat);
        table_add(&table, STYLE_FAINT, percent_text(amounts, sum).text);
        table_add_amount(&table, amounts, STYLE_PLAIN, row->cost.cum);
        if (top->counts_calls)
            add_call_columns(&table, top, row);
        table_add_name(&table, style_of_node(report, row->node), "", row->node->name,
                       row->node->is_function ? inline_mark(&row->cost) : "");
        table_end_row(&table);
    }
    write_header(output, report);
    table_write(&table, output);
    if (top->hides_own_code)
        output_line(
            output, STYLE_WARM,
            "None of these is your own code: `top mine=on` shows which of it pays for them.");
}

static void put_json(struct json *json, const struct report *report)
{
    const struct top_report *top = (const struct top_report *)report;
    json_put_summary(json, report);
    json_begin_array(json, "rows");
    for (size_t i = 0; i < top->row_count; i++) {
        json_begin_object(json, NULL);
        json_put_function(json, report, &top->rows[i]);
        json_end_object(json);
    }
    json_end_array(json);
}

const struct renderer top_renderer = {write_text, put_json};
