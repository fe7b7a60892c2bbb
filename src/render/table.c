#include "render/table.h"

#include <ctype.h>

#include "base/memory.h"
#include "render/short_names.h"
#include "render/text.h"

enum { WIDE_GAP = 2, ROOMY_NAME = 40, CRAMPED_NAME = 30, SHORTEST_NAME = 12 };

static const char *keep_printable(struct table *table, const char *text)
{
    buffer_clear(&table->scratch);
    text_add_printable(&table->scratch, slice_of(text));
    return text[0] ? arena_copy(&table->text, buffer_slice(&table->scratch)) : "";
}

void table_add(struct table *table, enum style style, const char *text)
{
    vector_push(&table->cells,
                (struct table_cell){keep_printable(table, text), style, CELL_TEXT, "", ""});
}

void table_add_name(struct table *table, enum style style, const char *before, const char *name,
                    const char *after)
{
    table_add(table, style, name);
    struct table_cell *cell = &vector_last(&table->cells);
    cell->kind = CELL_NAME;
    cell->before = keep_printable(table, before);
    cell->after = keep_printable(table, after);
}

void table_add_code(struct table *table, enum style style, const char *before, const char *text)
{
    table_add_name(table, style, before, text, "");
    vector_last(&table->cells).kind = CELL_CODE;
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
    vector_last(&table->cells).kind = CELL_LINE;
    table_end_row(table);
}

struct column_layout {
    size_t gap; /* before it */
    size_t width;
    bool is_left_out;
};

struct table_layout {
    struct column_layout *columns;
    size_t count;
    size_t flexible; /* the column that gives way: that of the names or code, or else the last */
    size_t room;     /* for the flexible column; SIZE_MAX if there is no limit */
};

static size_t width_around(const struct table_cell *cell)
{
    return text_width(slice_of(cell->before)) + text_width(slice_of(cell->after));
}

static size_t width_of_cell(const struct table_cell *cell)
{
    return text_width(slice_of(cell->text)) + width_around(cell);
}

static struct table_layout measure_columns(const struct table *table)
{
    size_t count = strlen(table->layout);
    struct table_layout layout = {NEW_ARRAY(struct column_layout, count), count, count - 1,
                                  SIZE_MAX};
    for (size_t i = 0; i < count; i++)
        layout.columns[i].gap = isupper((unsigned char)table->layout[i]) ? WIDE_GAP : i > 0;
    size_t index = 0;
    vector_foreach (cell, &table->cells) {
        if (cell->text && cell->kind != CELL_LINE) {
            size_t width = width_of_cell(cell);
            layout.columns[index].width = MAX(layout.columns[index].width, width);
            layout.flexible = cell->kind == CELL_TEXT ? layout.flexible : index;
        }
        index = cell->text ? index + 1 : 0;
    }
    return layout;
}

static size_t room_left(const struct table_layout *layout, size_t width)
{
    size_t used = 0;
    for (size_t i = 0; i < layout->count; i++) {
        const struct column_layout *column = &layout->columns[i];
        if (!column->is_left_out)
            used += column->gap + (i == layout->flexible ? 0 : column->width);
    }
    return width - MIN(width, used);
}

/* Closes up the gaps, and then leaves out the spare column, if the flexible one needs that room. */
static void make_room(struct table_layout *layout, const struct table *table, size_t width)
{
    struct column_layout *flexible = &layout->columns[layout->flexible];
    if (room_left(layout, width) < MIN(flexible->width, ROOMY_NAME)) {
        for (size_t i = 0; i < layout->count; i++)
            layout->columns[i].gap = i > 0;
    }
    if (table->spare_column && room_left(layout, width) < MIN(flexible->width, CRAMPED_NAME))
        layout->columns[table->spare_column].is_left_out = true;
    layout->room = MAX(room_left(layout, width), SHORTEST_NAME);
    flexible->width = MIN(flexible->width, layout->room);
}

static void shorten_names(struct table *table, size_t room)
{
    AUTO_FREE struct name_to_fit *names = NEW_ARRAY(struct name_to_fit, table->cells.count);
    size_t count = 0;
    vector_foreach (cell, &table->cells) {
        if (cell->kind != CELL_NAME)
            continue;
        /* A name matters more than what is remarked after it. */
        if (width_of_cell(cell) > room && width_around(cell) + SHORTEST_NAME > room)
            cell->after = "";
        names[count++] = (struct name_to_fit){cell->text, room - MIN(room, width_around(cell))};
    }
    fit_names(names, count, &table->text);
    const struct name_to_fit *next = names;
    vector_foreach (cell, &table->cells) {
        if (cell->kind == CELL_NAME)
            cell->text = next++->fitted;
    }
}

static void write_cut(struct output *output, const struct table_cell *cell, size_t room)
{
    AUTO_BUFFER struct buffer text = {0};
    add_cut_text(&text, slice_of(cell->text), room - MIN(room, width_around(cell)));
    output_styled(output, cell->style, buffer_text(&text));
}

static void write_cell(struct output *output, const struct table_cell *cell, size_t room)
{
    output_styled(output, STYLE_PLAIN, cell->before);
    if (cell->kind == CELL_NAME) {
        output_styled(output, cell->style, cell->text);
        output_styled(output, cell->style == STYLE_HEADING ? cell->style : STYLE_FAINT,
                      cell->after);
    } else if (room == SIZE_MAX || width_of_cell(cell) <= room) {
        output_styled(output, cell->style, cell->text);
    } else if (cell->kind == CELL_TEXT) {
        size_t indent = output->width - MIN(output->width, room);
        output_paragraph(output, indent, indent, cell->text);
        buffer_resize(&output->text, output->text.size - strlen("\n"));
    } else {
        write_cut(output, cell, room);
    }
}

/* Returns the cell that ends the row. */
static const struct table_cell *write_row(struct output *output, const struct table *table,
                                          const struct table_layout *layout,
                                          const struct table_cell *cell)
{
    size_t spaces = 0; /* spaces are written only once text follows, so no line ends in any */
    for (size_t i = 0; cell->text; cell++, i++) {
        const struct column_layout *column = &layout->columns[i];
        if (cell->kind == CELL_LINE) {
            write_cell(output, cell, layout->room == SIZE_MAX ? SIZE_MAX : output->width);
            continue;
        }
        if (column->is_left_out)
            continue;
        size_t width = width_of_cell(cell);
        size_t padding = column->width - MIN(column->width, width);
        bool is_right = tolower((unsigned char)table->layout[i]) == 'r';
        spaces += column->gap + (is_right ? padding : 0);
        if (width) {
            buffer_repeat(&output->text, " ", spaces);
            write_cell(output, cell, i == layout->flexible ? layout->room : SIZE_MAX);
            spaces = 0;
        }
        spaces += is_right ? 0 : padding;
    }
    buffer_add_byte(&output->text, '\n');
    return cell;
}

void table_write(struct table *table, struct output *output)
{
    struct table_layout layout = measure_columns(table);
    if (output->fits_width) {
        make_room(&layout, table, output->width);
        shorten_names(table, layout.room);
    }
    for (size_t i = 0; i < table->cells.count && output_flush(output); i++)
        i = (size_t)(write_row(output, table, &layout, &table->cells.items[i]) -
                     table->cells.items);
    free(layout.columns);
}

void table_deinit(struct table *table)
{
    vector_deinit(&table->cells);
    arena_deinit(&table->text);
    buffer_deinit(&table->scratch);
}
