#include "render/table.h"

#include <ctype.h>

#include "base/memory.h"
#include "render/text.h"
#include "symbolize/names/elision.h"

enum { WIDE_GAP = 2 };

void table_add(struct table *table, enum style style, const char *text)
{
    buffer_clear(&table->scratch);
    text_add_printable(&table->scratch, slice_of(text));
    const char *printable = arena_copy(&table->text, buffer_slice(&table->scratch));
    vector_push(&table->cells, (struct table_cell){printable, style});
}

void table_format(struct table *table, enum style style, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *text = string_vformat(format, arguments);
    va_end(arguments);
    table_add(table, style, text);
}

void table_end_row(struct table *table)
{
    vector_push(&table->cells, (struct table_cell){0});
}

void table_add_headings(struct table *table, const char *names)
{
    struct slice rest = slice_of(names);
    for (struct slice name; slice_take_field(&rest, '|', &name);)
        table_format(table, STYLE_HEADING, "%.*s", SLICE_PRINTF(name));
    table_end_row(table);
}

void table_add_line(struct table *table, enum style style, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *text = string_vformat(format, arguments);
    va_end(arguments);
    table_add(table, style, text);
    vector_last(&table->cells).spans_row = true;
    table_end_row(table);
}

static size_t *measure_columns(const struct table *table)
{
    size_t *widths = NEW_ARRAY(size_t, strlen(table->layout));
    size_t column = 0;
    vector_foreach (cell, &table->cells) {
        if (cell->text && !cell->spans_row) {
            size_t width = text_width(slice_of(cell->text));
            widths[column] = MAX(widths[column], width);
        }
        column = cell->text ? column + 1 : 0;
    }
    return widths;
}

/* Shortens the name to fit: first its deepest template arguments go, and then, unless it may wrap,
 * its packages and its end. */
static void write_name(struct output *output, const struct table_cell *cell, size_t room,
                       bool may_wrap)
{
    AUTO_BUFFER struct buffer name = {0};
    buffer_add_text(&name, cell->text);
    for (size_t depth = DEEPEST_ELISION + 1;
         depth-- > 0 && text_width(buffer_slice(&name)) > room;) {
        buffer_clear(&name);
        name_elide(cell->text, depth, &name);
    }
    if (!may_wrap && text_width(buffer_slice(&name)) > room) {
        AUTO_FREE char *bare = name_without_packages(buffer_text(&name));
        bool fits = text_width(slice_of(bare)) <= room;
        buffer_clear(&name);
        buffer_add(&name, text_head(slice_of(bare), fits ? room : room - strlen("..")));
        buffer_add_text(&name, fits ? "" : "..");
    }
    output_styled(output, cell->style, buffer_text(&name));
}

/* The columns that a name may take on its `name_lines`, or SIZE_MAX if names stay whole. */
static size_t room_for_names(const struct table *table, const size_t *widths,
                             const struct output *output)
{
    if (!table->name_lines || !output->shortens_names)
        return SIZE_MAX;
    size_t used = WIDE_GAP;
    for (size_t column = 0; table->layout[column + 1]; column++)
        used += WIDE_GAP + widths[column];
    size_t whole = table->name_lines * output->width;
    return MAX(whole - MIN(whole, used), output->width / 2);
}

void table_write(const struct table *table, struct output *output)
{
    AUTO_FREE size_t *widths = measure_columns(table);
    size_t column = 0;
    size_t room = room_for_names(table, widths, output);
    size_t spaces = 0; /* spaces are written only once text follows, so no line ends in any */
    vector_foreach (cell, &table->cells) {
        if (!cell->text) {
            buffer_add_byte(&output->text, '\n');
            column = spaces = 0;
            if (!output_flush(output))
                return;
            continue;
        }
        unsigned char letter = (unsigned char)table->layout[column];
        size_t padding = cell->spans_row ? 0 : widths[column] - text_width(slice_of(cell->text));
        bool is_right = tolower(letter) == 'r';
        size_t gap = isupper(letter) ? WIDE_GAP : column > 0;
        if (!cell->spans_row)
            spaces += gap + (is_right ? padding : 0);
        if (cell->text[0]) {
            buffer_repeat(&output->text, " ", spaces);
            if (room == SIZE_MAX || table->layout[column + 1])
                output_styled(output, cell->style, cell->text);
            else
                write_name(output, cell, room, table->name_lines > 1);
            spaces = 0;
        }
        spaces += is_right ? 0 : padding;
        column++;
    }
}

void table_deinit(struct table *table)
{
    vector_deinit(&table->cells);
    arena_deinit(&table->text);
    buffer_deinit(&table->scratch);
}
