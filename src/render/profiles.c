#include "render/json_parts.h"
#include "render/text_parts.h"
#include "report/inputs.h"

static const char *role_of(const struct profile_row *row)
{
    if (row->is_base)
        return row->is_in_use ? "in use, base" : "base";
    return row->is_in_use ? "in use" : "";
}

static void write_text(struct output *output, const struct report *report)
{
    const struct profiles_report *profiles = (const struct profiles_report *)report;
    AUTO_TABLE struct table table = {.layout = "RLLLL"};
    for (size_t i = 0; i < profiles->row_count; i++) {
        const struct profile_row *row = &profiles->rows[i];
        table_format(&table, STYLE_HEADING, "%zu", i + 1);
        table_add(&table, STYLE_GOOD, role_of(row));
        table_add_name(&table, STYLE_PLAIN, "", row->file, "");
        table_add(&table, STYLE_PLAIN, row->total.in_words);
        table_add(&table, STYLE_FAINT, row->format);
        table_end_row(&table);
    }
    table_write(&table, output);
}

static void put_json(struct json *json, const struct report *report)
{
    const struct profiles_report *profiles = (const struct profiles_report *)report;
    json_begin_array(json, "profiles");
    for (size_t i = 0; i < profiles->row_count; i++) {
        const struct profile_row *row = &profiles->rows[i];
        json_begin_object(json, NULL);
        json_put_integer(json, "number", (int64_t)i + 1);
        json_put_text(json, "file", row->file);
        json_put_text(json, "format", row->format);
        json_put_text(json, "sample_type", row->total.type);
        json_put_text(json, "unit", row->total.unit);
        json_put_amount(json, "total", &row->total.amounts, row->total.amounts.total);
        json_put_boolean(json, "in_use", row->is_in_use);
        json_put_boolean(json, "base", row->is_base);
        json_end_object(json);
    }
    json_end_array(json);
}

const struct renderer profiles_renderer = {write_text, put_json};
