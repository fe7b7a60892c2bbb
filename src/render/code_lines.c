#include "render/code_lines.h"

#include "base/path.h"
#include "render/jump_lines.h"
#include "render/listing_parts.h"

enum { MOST_INLINED_NAMES = 3 };

struct writer {
    struct code_lines *lines;
    const struct code_section *section;
    struct jump_lines jumps;
    bool has_unicode;
    const struct instruction_row *stated; /* the last row whose origin was given, or NULL */
};

static void add_line(struct writer *writer, enum code_line_kind kind, size_t row, const char *text)
{
    AUTO_BUFFER struct buffer margin = {0};
    jump_lines_add_margin(&writer->jumps, row, kind != CODE_INSTRUCTION, writer->has_unicode,
                          &margin);
    struct arena *storage = &writer->lines->text;
    vector_push(&writer->lines->all, (struct code_line){kind, &writer->section->rows.items[row],
                                                        arena_copy(storage, buffer_slice(&margin)),
                                                        arena_copy(storage, slice_of(text))});
}

struct names {
    const char *const *items; /* innermost first */
    size_t count;
};

/* The inlined functions inside the user's line, and those around it. */
static struct names inner_names(const struct instruction_row *row)
{
    return (struct names){row->inlined, row->own_depth};
}

static struct names outer_names(const struct instruction_row *row)
{
    return (struct names){row->own_depth ? row->inlined + row->own_depth : row->inlined,
                          row->inlined_count - row->own_depth};
}

/* A report has each name only once, so the pointers tell. */
static bool are_same(struct names a, struct names b)
{
    return a.count == b.count &&
           (a.count == 0 || memcmp(a.items, b.items, a.count * sizeof *a.items) == 0);
}

static bool has_same_line(const struct instruction_row *a, const struct instruction_row *b)
{
    return a->own_line == b->own_line && (!a->own_line || strings_equal(a->own_file, b->own_file));
}

/* "chess.c:41 (inlined makeMove)  board[to] = piece;" */
static void add_source(struct writer *writer, size_t index, bool names_functions)
{
    const struct instruction_row *row = &writer->section->rows.items[index];
    AUTO_BUFFER struct buffer text = {0};
    if (row->own_line)
        buffer_format(&text, "%s:%u", path_base_name(row->own_file), row->own_line);
    struct names names = names_functions ? outer_names(row) : (struct names){0};
    for (size_t i = 0; i < MIN(names.count, MOST_INLINED_NAMES); i++)
        buffer_format(&text, "%s%s", i ? " in " : " (inlined ", names.items[i]);
    if (names.count)
        buffer_add_text(&text, names.count > MOST_INLINED_NAMES ? " ...)" : ")");
    if (slice_trim(row->source).size)
        buffer_add_text(&text, "  ");
    add_source_text(&text, slice_trim(row->source));
    if (text.size)
        add_line(writer, CODE_SOURCE, index, buffer_text(&text));
}

/* "  inlined std::sort > ... > std::iter_swap" */
static void add_inlined(struct writer *writer, size_t index)
{
    struct names names = inner_names(&writer->section->rows.items[index]);
    AUTO_BUFFER struct buffer text = {0};
    buffer_format(&text, "  inlined %s", names.items[names.count - 1]);
    if (names.count > 1)
        buffer_format(&text, " > %s%s", names.count > 2 ? "... > " : "", names.items[0]);
    add_line(writer, CODE_INLINED, index, buffer_text(&text));
}

/* Says only what differs from the instruction before. */
static void add_origin(struct writer *writer, size_t index)
{
    const struct instruction_row *row = &writer->section->rows.items[index];
    const struct instruction_row *stated = writer->stated;
    if (!row->own_line && !row->inlined_count)
        return;
    bool is_in_other_function = !stated || !are_same(outer_names(row), outer_names(stated));
    bool is_on_other_line = is_in_other_function || !has_same_line(row, stated);
    if (is_on_other_line)
        add_source(writer, index, is_in_other_function);
    /* Library code mingles with the line's own, so each call there is named only as it starts. */
    if (row->own_depth &&
        (is_on_other_line || !stated->own_depth ||
         stated->inlined[stated->own_depth - 1] != row->inlined[row->own_depth - 1]))
        add_inlined(writer, index);
    if (is_on_other_line || row->own_depth)
        writer->stated = row;
}

void code_lines_add(struct code_lines *lines, const struct code_section *section,
                    const size_t *folds, bool has_unicode)
{
    struct writer writer = {lines, section, .has_unicode = has_unicode};
    jump_lines_init(&writer.jumps, section);
    for (size_t i = 0; i < section->rows.count; i++) {
        if (folds && folds[i]) {
            AUTO_FREE char *text = describe_fold(folds[i], "instructions");
            i += folds[i];
            add_line(&writer, CODE_GAP, i, text);
            writer.stated = NULL;
        } else if (section->rows.items[i].follows_gap) {
            add_line(&writer, CODE_GAP, i, "...");
        }
        add_origin(&writer, i);
        add_line(&writer, CODE_INSTRUCTION, i, section->rows.items[i].text);
    }
    jump_lines_deinit(&writer.jumps);
}

void code_lines_deinit(struct code_lines *lines)
{
    vector_deinit(&lines->all);
    arena_deinit(&lines->text);
}
