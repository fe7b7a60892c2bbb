#include "render/source_listing.h"

#include "base/memory.h"

enum { CONTEXT_LINES = 3, LONGEST_UNFOLDED = 60, FURTHEST_CLOSING_BRACE = 5000 };

struct row {
    uint32_t line;
    int64_t flat;
    int64_t cum;
};

/* The function's lines in one file. */
struct section {
    const char *recorded;
    const struct source_file *file;
    uint32_t location;
    VECTOR(struct row) rows;
};

static const struct function *function_of(const struct source_listing *listing)
{
    return view_function_of_group(listing->graph->view, listing->vertex);
}

static size_t indentation(struct slice line)
{
    return line.size - slice_trim_start(line).size;
}

/* No debug information says where a function ends, but a brace no deeper than its start does. */
static uint32_t last_line_of(const struct source_file *file, uint32_t first, uint32_t last_costly)
{
    size_t depth = indentation(source_file_line(file, first));
    for (uint32_t line = last_costly;
         line - last_costly < FURTHEST_CLOSING_BRACE && line <= file->lines.count; line++) {
        struct slice text = source_file_line(file, line);
        if (slice_trim(text).size == 0 || indentation(text) > depth ||
            slice_starts_with(text, "#") || slice_ends_with(slice_trim(text), ":"))
            continue;
        if (line == last_costly || slice_starts_with(slice_trim(text), "}"))
            return line;
        break;
    }
    return last_costly + CONTEXT_LINES;
}

/* Takes the lines from `*next` on that share a file. */
static struct section take_section(const struct source_listing *listing, size_t *next)
{
    const struct line_cost *costs = listing->lines + *next;
    size_t count = 0;
    while (*next + count < listing->line_count && costs[count].file == costs[0].file)
        count++;
    *next += count;
    const char *recorded = frames_string(listing->graph->view->frames, costs[0].file);
    struct section section = {recorded, source_shelf_get(listing->shelf, recorded),
                              costs[0].location};

    const struct function *function = function_of(listing);
    bool is_declared_here = function->file == costs[0].file && function->line;
    uint32_t first = is_declared_here ? MIN(function->line, costs[0].line)
                                      : costs[0].line - MIN(costs[0].line, CONTEXT_LINES);
    uint32_t last = costs[count - 1].line;
    last =
        is_declared_here ? last_line_of(section.file, function->line, last) : last + CONTEXT_LINES;
    uint32_t line = MAX(first, 1);
    for (size_t i = 0; i <= count; i++) {
        for (;
             line <= section.file->lines.count && (i < count ? line < costs[i].line : line <= last);
             line++)
            vector_push(&section.rows, (struct row){.line = line});
        if (i < count) {
            vector_push(&section.rows, (struct row){costs[i].line, costs[i].flat, costs[i].cum});
            line = costs[i].line + 1;
        }
    }
    return section;
}

static void section_deinit(struct section *section)
{
    vector_deinit(&section->rows);
}

static bool is_newer_than_binary(const struct source_listing *listing,
                                 const struct section *section)
{
    struct places *places = listing->graph->view->frames->places;
    uint32_t module = recording_location(places->recording, section->location)->module;
    const struct binary *binary = places_name_source(places, module).binary;
    struct stat status;
    return binary && stat(binary_path(binary), &status) == 0 &&
           section->file->modified > status.st_mtime;
}

/* NULL if all is well; else the caller frees it. */
static char *describe_trouble(const struct source_listing *listing, const struct section *section)
{
    if (!section->recorded[0])
        return string_copy("no line is known: the profile has none, nor a binary built with -g");
    if (section->file->path)
        return is_newer_than_binary(listing, section)
                   ? string_copy("the source is newer than the binary, so lines may have moved")
                   : NULL;
    AUTO_BUFFER struct buffer tried = {0};
    vector_foreach (folder, &section->file->tried)
        buffer_add_item(&tried, ", ", *folder);
    return string_format("source not found: tried that path, and its endings under %s. Set "
                         "source_path=FOLDER",
                         buffer_text(&tried));
}

static void write_rows(struct output *output, const struct source_listing *listing,
                       const struct section *section)
{
    size_t count = section->rows.count;
    AUTO_FREE bool *is_hot = NEW_ARRAY(bool, count);
    for (size_t i = 0; i < count; i++)
        is_hot[i] = section->rows.items[i].flat || section->rows.items[i].cum;
    AUTO_FREE bool *is_shown = choose_shown_rows(
        is_hot, count, listing->folds ? LONGEST_UNFOLDED : SIZE_MAX, CONTEXT_LINES);

    AUTO_TABLE struct table table = {.layout = "RRRL"};
    table_add_headings(&table, "flat|cum|line");
    int64_t whole = listing->graph->vertices.items[listing->vertex].cost.cum;
    for (size_t i = 0, folded = 0; i < count; i++) {
        const struct row *row = &section->rows.items[i];
        if (!is_shown[i]) {
            folded++;
            continue;
        }
        if (folded)
            table_add_line(&table, STYLE_FAINT, "      ... %zu lines without cost", folded);
        folded = 0;
        AUTO_BUFFER struct buffer text = {0};
        add_source_text(&text, source_file_line(section->file, row->line));
        enum style style = table_add_costs(&table, listing->amounts, row->flat, row->cum, whole);
        table_format(&table, STYLE_FAINT, row->line ? "%u" : "?", row->line);
        table_add(&table, style, buffer_text(&text));
        table_end_row(&table);
    }
    table_write(&table, output);
}

void write_source_listing(struct output *output, const struct source_listing *listing)
{
    write_function_heading(output, listing->graph, listing->vertex, listing->amounts);
    if (listing->line_count == 0)
        output_line(output, STYLE_WARM, "Note: it was called, but none of its lines has a cost");
    for (size_t next = 0; next < listing->line_count;) {
        CLEANUP(section_deinit) struct section section = take_section(listing, &next);
        AUTO_FREE char *trouble = describe_trouble(listing, &section);
        if (section.recorded[0])
            output_line(output, STYLE_PLAIN, "%s",
                        section.file->path ? section.file->path : section.recorded);
        if (trouble)
            output_line(output, STYLE_WARM, "Note: %s", trouble);
        write_rows(output, listing, &section);
    }
}

void put_source_listing(json_t *function, const struct source_listing *listing)
{
    const char *own_file = frames_string(listing->graph->view->frames, function_of(listing)->file);
    put_vertex(function, listing->graph, listing->vertex, listing->amounts);
    put_text(function, "file", own_file[0] ? own_file : NULL);
    json_t *notes = put_array(function, "notes");
    json_t *lines = put_array(function, "lines");
    for (size_t next = 0; next < listing->line_count;) {
        CLEANUP(section_deinit) struct section section = take_section(listing, &next);
        AUTO_FREE char *trouble = describe_trouble(listing, &section);
        if (trouble)
            json_array_append_new(notes, json_text(trouble));
        if (strings_equal(section.recorded, own_file))
            put_text(function, "source", section.file->path);
        vector_foreach (row, &section.rows) {
            AUTO_FREE char *text = slice_copy(source_file_line(section.file, row->line));
            json_t *line = append_object(lines);
            put_integer(line, "line", row->line);
            put_amount(line, "flat", listing->amounts, row->flat);
            put_amount(line, "cum", listing->amounts, row->cum);
            put_text(line, "text", text);
            if (row->line && !strings_equal(section.recorded, own_file))
                put_text(line, "file", section.recorded);
        }
    }
}
