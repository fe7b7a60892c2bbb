#include "formats/callgrind/names.h"

#include <ctype.h>

#include "formats/callgrind/headers.h"

static bool ends_in_reference_qualifier(struct slice name)
{
    if (!slice_take_suffix(&name, " &") && !slice_take_suffix(&name, " &&"))
        return false;
    return slice_ends_with(name, ")") || slice_ends_with(name, " const");
}

/* Whether `name` stops where a whole name cannot, such as after '<' or '&'. An apostrophe there is
 * part of the name and not a suffix: a Rust lifetime, as in <&'a T>, or a quote, as in
 * main::'lambda'() and <method 'read'>. */
static bool is_incomplete(struct slice name)
{
    return name.size == 0 ||
           (strchr("<(&:, ", slice_end(name)[-1]) && !ends_in_reference_qualifier(name));
}

static struct slice skip_quoted_word(struct slice text)
{
    while (text.size && (isalnum((unsigned char)*text.data) || strchr("_.", *text.data)))
        text = slice_skip(text, 1);
    slice_take_prefix(&text, "'");
    return text;
}

/* Cuts the suffixes off `name`, and gives the first of them. */
static struct slice take_suffixes(struct slice *name)
{
    struct slice rest = *name;
    for (const char *mark; (mark = slice_find(rest, "'"));) {
        struct slice before = slice_between(name->data, mark);
        rest = slice_between(mark + 1, slice_end(rest));
        struct slice suffix;
        if (is_incomplete(before)) {
            rest = skip_quoted_word(rest);
        } else if (!slice_starts_with(rest, "'") && slice_take_field(&rest, '\'', &suffix)) {
            *name = before;
            return suffix;
        }
    }
    return slice_of("");
}

static struct callgrind_name intern_name(const struct alias_table *table,
                                         struct recording_builder *builder, struct slice text)
{
    uint64_t level;
    bool reenters =
        table->has_suffixes && slice_to_decimal(take_suffixes(&text), &level) && level > 1;
    return (struct callgrind_name){builder_intern_string(builder, text), reenters};
}

bool alias_table_read(struct alias_table *table, struct recording_builder *builder,
                      struct slice text, struct callgrind_name *name)
{
    text = slice_trim_start(text);
    struct slice rest = text;
    uint64_t number;
    if (!slice_take_prefix(&rest, "(") || !callgrind_take_number(&rest, &number) ||
        !slice_take_prefix(&rest, ")")) {
        *name = intern_name(table, builder, text);
        return true;
    }
    if (rest.size) {
        id_map_set(&table->numbers, number, (uint32_t)table->names.count);
        vector_push(&table->names, intern_name(table, builder, slice_trim_start(rest)));
    }
    uint32_t id = id_map_get(&table->numbers, number);
    if (id == NO_ID)
        return false;
    *name = table->names.items[id];
    return true;
}

void alias_table_deinit(struct alias_table *table)
{
    id_map_deinit(&table->numbers);
    vector_deinit(&table->names);
}
