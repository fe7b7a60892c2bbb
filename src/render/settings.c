#include "report/settings.h"

#include "render/renderer.h"
#include "render/table.h"

static void write_text(struct output *output, const struct report *report)
{
    const struct settings_report *settings = (const struct settings_report *)report;
    AUTO_TABLE struct table table = {.layout = "lL"};
    for (size_t i = 0; i < settings->row_count; i++) {
        const struct setting_row *row = &settings->rows[i];
        bool is_default = strings_equal(row->value, row->default_value);
        table_format(&table, is_default ? STYLE_PLAIN : STYLE_HEADING, "%s=%s", row->name,
                     row->value);
        if (!is_default)
            table_format(&table, STYLE_FAINT, "# by default %s",
                         row->default_value[0] ? row->default_value : "unset");
        table_end_row(&table);
    }
    table_write(&table, output);
}

static void put_json(struct json *json, const struct report *report)
{
    const struct settings_report *settings = (const struct settings_report *)report;
    json_begin_object(json, "options");
    for (size_t i = 0; i < settings->row_count; i++)
        json_put_text(json, settings->rows[i].name, settings->rows[i].value);
    json_end_object(json);
}

const struct renderer settings_renderer = {write_text, put_json};
