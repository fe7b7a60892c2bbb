#include "report/tags.h"

#include "analysis/view/labels.h"
#include "render/json_parts.h"
#include "render/text_parts.h"

static void write_tag(struct output *output, const struct report *report, const struct tag_row *tag)
{
    output_format(output, "\n");
    output_line(output, STYLE_HEADING, "%s", tag->key);
    AUTO_TABLE struct table table = {.layout = "RRL"};
    for (size_t i = 0; i < tag->value_count; i++) {
        AUTO_BUFFER struct buffer text = {0};
        label_write_value(report->view.recording, &tag->values[i].label, &text);
        table_add_amount(&table, &report->amounts, STYLE_PLAIN, tag->values[i].value);
        table_add_name(&table, STYLE_PLAIN, "", buffer_text(&text), "");
        table_end_row(&table);
    }
    if (tag->omitted_count)
        table_add_line(&table, STYLE_FAINT, "  ... and %zu more", tag->omitted_count);
    table_write(&table, output);
}

static void write_text(struct output *output, const struct report *report)
{
    const struct tags_report *tags = (const struct tags_report *)report;
    write_header(output, report);
    vector_foreach (tag, &tags->rows)
        write_tag(output, report, tag);
    if (tags->rows.count == 0)
        output_line(output, STYLE_PLAIN, "No labels");
}

static void put_tag(struct json *json, const struct report *report, const struct tag_row *tag)
{
    json_begin_object(json, NULL);
    json_put_text(json, "key", tag->key);
    json_begin_array(json, "values");
    for (size_t i = 0; i < tag->value_count; i++) {
        json_begin_object(json, NULL);
        json_put_label(json, report->view.recording, &tag->values[i].label);
        json_put_amount(json, "value", &report->amounts, tag->values[i].value);
        json_end_object(json);
    }
    json_end_array(json);
    json_end_object(json);
}

static void put_json(struct json *json, const struct report *report)
{
    json_put_summary(json, report);
    json_begin_array(json, "tags");
    vector_foreach (tag, &((const struct tags_report *)report)->rows)
        put_tag(json, report, tag);
    json_end_array(json);
}

const struct renderer tags_renderer = {write_text, put_json};
