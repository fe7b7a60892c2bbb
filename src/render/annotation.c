#include "render/annotation.h"

#include "base/memory.h"
#include "render/text.h"

enum { TAB_WIDTH = 8, SHORTEST_FOLD = 6, LONGEST_SOURCE_LINE = 400 };

void source_shelf_prepare(struct source_shelf *shelf, const struct view *view)
{
    const struct input *first = view->measure.sources.items[0].input;
    const char *program = places_name_source(view->frames->places, first->main_module).path;
    if (program)
        vector_push(&shelf->search.neighbours, program);
    vector_foreach (binary, &view->recording->binaries)
        vector_push(&shelf->search.neighbours, *binary);
    if (first->directory)
        vector_push(&shelf->search.neighbours, first->name);

    AUTO_KEY_POOL KEY_POOL(uint32_t) files = {0};
    vector_foreach (function, &view->frames->functions.all)
        key_pool_intern(&files, &function->file);
    vector_foreach (file, &files)
        vector_push(&shelf->search.known, frames_string(view->frames, *file));
}

const struct source_file *source_shelf_get(struct source_shelf *shelf, const char *recorded)
{
    uint32_t id = blob_pool_intern(&shelf->paths, slice_of(recorded));
    vector_extend(&shelf->files, (size_t)id + 1);
    if (!shelf->files.items[id]) {
        shelf->files.items[id] = NEW(struct source_file);
        source_file_open(shelf->files.items[id], recorded, &shelf->search);
    }
    return shelf->files.items[id];
}

void source_shelf_deinit(struct source_shelf *shelf)
{
    vector_foreach (file, &shelf->files) {
        if (*file)
            source_file_deinit(*file);
        free(*file);
    }
    vector_deinit(&shelf->files);
    blob_pool_deinit(&shelf->paths);
    vector_deinit(&shelf->search.neighbours);
    vector_deinit(&shelf->search.known);
}

void add_source_text(struct buffer *out, struct slice line)
{
    AUTO_BUFFER struct buffer text = {0};
    line = slice_trim_end(slice_head(line, LONGEST_SOURCE_LINE));
    for (struct slice part; slice_take_field(&line, '\t', &part);) {
        text_add_printable(&text, part);
        if (line.size)
            buffer_repeat(&text, " ", TAB_WIDTH - text_width(buffer_slice(&text)) % TAB_WIDTH);
    }
    buffer_add(out, buffer_slice(&text));
}

void write_function_heading(struct output *output, const struct graph *graph, uint32_t vertex,
                            const struct amounts *amounts)
{
    const struct cost *cost = &graph->vertices.items[vertex].cost;
    output_format(output, "\n");
    output_styled(output, STYLE_HEADING, graph_node(graph, vertex)->name);
    output_format(output, "%s: flat %s (%s), cum %s (%s)\n", inline_mark(cost),
                  amount_text(amounts, cost->flat).text, percent_text(amounts, cost->flat).text,
                  amount_text(amounts, cost->cum).text, percent_text(amounts, cost->cum).text);
}

enum style table_add_costs(struct table *table, const struct amounts *amounts, int64_t flat,
                           int64_t cum, int64_t function_cum)
{
    double whole = function_cum ? (double)function_cum : 1;
    enum style style = style_of_share((double)cum / whole);
    table_add(table, flat ? style_of_share((double)flat / whole) : STYLE_FAINT,
              flat ? amount_text(amounts, flat).text : ".");
    table_add(table, cum ? style : STYLE_FAINT, cum ? amount_text(amounts, cum).text : ".");
    return style;
}

bool *choose_shown_rows(const bool *is_hot, size_t count, size_t longest_unfolded, size_t context)
{
    bool *is_shown = memset(NEW_ARRAY(bool, count), true, count);
    if (count <= longest_unfolded)
        return is_shown;
    for (size_t start = 0, end = 0; start < count; start = ++end) {
        while (end < count && !is_hot[end])
            end++;
        if (end - start >= 2 * context + SHORTEST_FOLD)
            memset(is_shown + start + context, false, end - start - 2 * context);
    }
    return is_shown;
}
