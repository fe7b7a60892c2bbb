#include "report/assembly_listing.h"

#include <inttypes.h>

#include "base/path.h"
#include "render/json_parts.h"
#include "render/listing_parts.h"

enum { MOST_INLINED_NAMES = 3 };

static const struct folding folding = {
    .longest_unfolded = 120, .context = 6, .rows = "instructions"};

/* "chess.c:41 (inlined makeMove)", or nothing if nothing is known. */
static void describe_origin(const struct instruction_row *row, struct buffer *text)
{
    if (row->file)
        buffer_format(text, "%s:%u", path_base_name(row->file), row->line);
    for (size_t i = 0; i < MIN(row->inlined_count, MOST_INLINED_NAMES); i++)
        buffer_format(text, "%s%s", i ? " in " : " (inlined ", row->inlined[i]);
    if (row->inlined_count)
        buffer_add_text(text, row->inlined_count > MOST_INLINED_NAMES ? " ...)" : ")");
}

/* Adds a line with the instruction's origin and source, unless `last_origin` is the same. */
static void add_origin(struct table *table, const struct instruction_row *row,
                       struct buffer *last_origin)
{
    AUTO_BUFFER struct buffer origin = {0};
    describe_origin(row, &origin);
    if (origin.size == 0 || slices_equal(buffer_slice(&origin), buffer_slice(last_origin)))
        return;
    buffer_clear(last_origin);
    buffer_add(last_origin, buffer_slice(&origin));
    struct slice source = slice_trim(row->source);
    buffer_add_text(&origin, source.size ? "  " : "");
    add_source_text(&origin, source);
    table_add_line(table, STYLE_FAINT, "%s", buffer_text(&origin));
}

static void write_rows(struct output *output, const struct amounts *amounts,
                       const struct code_section *section, int64_t function_cum)
{
    size_t count = section->rows.count;
    AUTO_FREE bool *has_cost = NEW_ARRAY(bool, count);
    for (size_t i = 0; i < count; i++)
        has_cost[i] = section->rows.items[i].flat || section->rows.items[i].cum;
    AUTO_FREE size_t *folds = find_folds(output, &folding, has_cost, count);

    AUTO_TABLE struct table table = {.layout = "RRRL"};
    AUTO_BUFFER struct buffer last_origin = {0};
    table_add_headings(&table, "flat|cum|address");
    for (size_t i = 0; i < count; i++) {
        if (folds[i])
            table_add_fold(&table, &folding, folds[i]);
        else if (section->rows.items[i].follows_gap)
            table_add_line(&table, STYLE_FAINT, "      ...");
        i += folds[i];
        const struct instruction_row *row = &section->rows.items[i];
        add_origin(&table, row, &last_origin);
        enum style style = table_add_costs(&table, amounts, row->flat, row->cum, function_cum);
        table_format(&table, STYLE_PLAIN, "%" PRIx64, row->address);
        table_add_code(&table, style, row->text);
        table_end_row(&table);
    }
    table_write(&table, output);
}

static void write_function(struct output *output, const struct amounts *amounts,
                           const struct assembly_function *function)
{
    write_function_heading(output, amounts, &function->function);
    if (function->sections.count == 0)
        output_line(output, STYLE_WARM, "Note: no binary with its code was found; see `binaries`");
    vector_foreach (section, &function->sections) {
        output_line(output, STYLE_PLAIN, "%s%s%s at 0x%" PRIx64 " in %s",
                    section->is_inlined ? "Inlined into " : "",
                    section->is_cold ? "the cold part of " : "", section->symbol, section->start,
                    section->binary);
        write_rows(output, amounts, section, function->function.cost.cum);
    }
}

static void write_text(struct output *output, const struct report *report)
{
    const struct assembly_listing_report *listing = (const struct assembly_listing_report *)report;
    write_header(output, report);
    for (size_t i = 0; i < listing->functions.count && output_flush(output); i++)
        write_function(output, &report->amounts, &listing->functions.items[i]);
}

static void put_instructions(struct json *json, const struct amounts *amounts,
                             const struct code_section *section)
{
    vector_foreach (row, &section->rows) {
        json_begin_object(json, NULL);
        json_put_integer(json, "address", (int64_t)row->address);
        json_put_amount(json, "flat", amounts, row->flat);
        json_put_amount(json, "cum", amounts, row->cum);
        json_put_text(json, "text", row->text);
        json_put_text(json, "file", row->file);
        json_put_integer_if(json, "line", row->line, row->line);
        json_put_text(json, "inlined", row->inlined_count ? row->inlined[0] : NULL);
        json_end_object(json);
    }
}

static void put_json(struct json *json, const struct report *report)
{
    const struct assembly_listing_report *listing = (const struct assembly_listing_report *)report;
    json_put_summary(json, report);
    json_begin_array(json, "functions");
    vector_foreach (function, &listing->functions) {
        json_begin_object(json, NULL);
        json_put_function(json, report, &function->function);
        json_begin_array(json, "instructions");
        vector_foreach (section, &function->sections)
            put_instructions(json, &report->amounts, section);
        json_end_array(json);
        json_end_object(json);
    }
    json_end_array(json);
}

const struct renderer assembly_listing_renderer = {write_text, put_json};
