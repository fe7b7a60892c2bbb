#include "shell/options.h"

#include <math.h>
#include <strings.h>

#include "base/memory.h"
#include "base/path.h"
#include "profile/units.h"

const struct option option_table[OPTION_COUNT] = {
#define OPTION(key, kind, usual, sample, words, behaviour, section, text)                          \
    {.name = #key,                                                                                 \
     .default_value = (usual),                                                                     \
     .example = (sample),                                                                          \
     .choices = (words),                                                                           \
     .help = (text),                                                                               \
     .offset = offsetof(struct options, key),                                                      \
     .type = OPTION_TYPE_##kind,                                                                   \
     .traits = (behaviour),                                                                        \
     .group = GROUP_##section},
#include "shell/option_list.h"
#undef OPTION
};

const char *const option_group_names[OPTION_GROUP_COUNT] = {
    "Filters", "Labels", "Time", "Names", "Values", "Layout", "Checks", "Set-up",
};

const struct option *option_find(const char *name)
{
    for (const struct option *option = option_table; option < option_table + OPTION_COUNT;
         option++) {
        if (strings_equal(option->name, name))
            return option;
    }
    return NULL;
}

void offer_options(struct nearest *nearest)
{
    for (size_t i = 0; i < OPTION_COUNT; i++)
        nearest_offer(nearest, option_table[i].name, option_table[i].name);
}

/* The index of `word` in a list that spaces separate, ignoring case; or -1. */
static int index_among(const char *words, const char *word)
{
    struct slice rest = slice_of(words);
    int index = 0;
    for (struct slice next; slice_take_word(&rest, &next); index++) {
        if (next.size == strlen(word) && strncasecmp(next.data, word, next.size) == 0)
            return index;
    }
    return -1;
}

const struct option *option_with_bare_choice(const char *word)
{
    for (const struct option *option = option_table; option < option_table + OPTION_COUNT;
         option++) {
        if ((option->traits & OPTION_TAKES_BARE_CHOICE) && index_among(option->choices, word) >= 0)
            return option;
    }
    return NULL;
}

bool boolean_parse(const char *text, bool *value)
{
    *value = index_among("on true t yes y 1", text) >= 0;
    return *value || index_among("off false f no n 0", text) >= 0;
}

static bool parse_number(const char *text, const char *optional_suffix, double *value)
{
    char *end;
    *value = strtod(text, &end);
    return end > text && (!*end || strings_equal(end, optional_suffix)) && isfinite(*value) &&
           *value >= 0;
}

static bool parse_count(const char *text, int64_t *value)
{
    uint64_t count = 0;
    bool is_auto = strings_equal(text, "auto") || strings_equal(text, "-1");
    bool is_count = slice_to_decimal(slice_of(text), &count);
    *value = is_auto ? -1 : (int64_t)MIN(count, INT64_MAX);
    return is_auto || is_count;
}

static bool parse_value(const struct option *option, const char *text, void *field)
{
    switch (option->type) {
    case OPTION_TYPE_boolean:
        return boolean_parse(text, field);
    case OPTION_TYPE_choice:
        return (*(option_choice *)field = index_among(option->choices, text)) >= 0;
    case OPTION_TYPE_count:
        return parse_count(text, field);
    case OPTION_TYPE_number:
        return parse_number(text, "", field) && *(option_number *)field <= 1;
    case OPTION_TYPE_divisor:
        return parse_number(text, "", field) && isnormal(*(option_divisor *)field);
    case OPTION_TYPE_percentage:
        *(option_percentage *)field = -1;
        return !text[0] || parse_number(text, "%", field);
    case OPTION_TYPE_duration:
        *(option_duration *)field = 0;
        return !text[0] || (duration_parse(text, field) && *(option_duration *)field > 0);
    case OPTION_TYPE_window:
        return window_parse(text, field);
    case OPTION_TYPE_unit:
        *(option_unit *)field = text;
        return unit_find(text) || index_among("auto minimum", text) >= 0;
    default:
        *(const char **)field = text;
        return true;
    }
}

char *option_usage(const struct option *option)
{
    static const char *const usages[] = {
        [OPTION_TYPE_boolean] = "on|off",     [OPTION_TYPE_count] = "N",
        [OPTION_TYPE_number] = "FRACTION",    [OPTION_TYPE_divisor] = "NUMBER",
        [OPTION_TYPE_percentage] = "PERCENT", [OPTION_TYPE_duration] = "TIME",
        [OPTION_TYPE_unit] = "UNIT",          [OPTION_TYPE_sample_type] = "TEXT",
        [OPTION_TYPE_pattern] = "PATTERN",    [OPTION_TYPE_label_filter] = "TEXT",
        [OPTION_TYPE_label_pattern] = "TEXT", [OPTION_TYPE_label_keys] = "TEXT",
        [OPTION_TYPE_path] = "TEXT",          [OPTION_TYPE_paths] = "TEXT",
        [OPTION_TYPE_window] = "START:END",
    };
    char *usage = string_copy(option->choices[0] ? option->choices : usages[option->type]);
    for (char *space = usage; (space = strchr(space, ' '));)
        *space = '|';
    return usage;
}

struct error *option_set(struct options *options, struct blob_pool *strings,
                         const struct option *option, const char *value)
{
    bool is_path = option->type == OPTION_TYPE_path || option->type == OPTION_TYPE_paths;
    AUTO_FREE char *expanded = is_path ? path_expand_home(value) : string_copy(value);
    const char *text = value[0]
                           ? blob_pool_text(strings, blob_pool_intern(strings, slice_of(expanded)))
                           : option->default_value;
    struct options changed = *options;
    void *field = (char *)&changed + option->offset;
    if (!parse_value(option, text, field)) {
        AUTO_FREE char *usage = option_usage(option);
        return error_create(ERROR_FAILED, "bad value '%s'; expected %s=%s (%s)", value,
                            option->name, usage, option->help);
    }
    if (option->type == OPTION_TYPE_boolean)
        text = *(option_boolean *)field ? "on" : "off";
    changed.spelt[option - option_table] = text;
    changed.is_given[option - option_table] = true;
    *options = changed;
    return NULL;
}

/* The text must be a valid value. */
static void store(struct options *options, const struct option *option, const char *text,
                  bool is_given)
{
    parse_value(option, text, (char *)options + option->offset);
    options->spelt[option - option_table] = text;
    options->is_given[option - option_table] = is_given;
}

void option_reset(struct options *options, const struct option *option)
{
    store(options, option, option->default_value, false);
}

void options_override(struct options *options, const struct options *from)
{
    for (enum option_id id = 0; id < OPTION_COUNT; id++) {
        if (from->is_given[id])
            store(options, &option_table[id], from->spelt[id], true);
    }
}

bool option_is_changed(const struct options *options, enum option_id id)
{
    return !strings_equal(options->spelt[id], option_table[id].default_value);
}

void options_init(struct options *options)
{
    for (size_t i = 0; i < OPTION_COUNT; i++)
        option_reset(options, &option_table[i]);
}

struct view_settings options_for_view(const struct options *options)
{
    return (struct view_settings){
        .filters.frames[FILTER_FOCUS] = options->focus,
        .filters.frames[FILTER_IGNORE] = options->ignore,
        .filters.frames[FILTER_HIDE] = options->hide,
        .filters.frames[FILTER_SHOW] = options->show,
        .filters.frames[FILTER_SHOW_FROM] = options->show_from,
        .filters.frames[FILTER_PRUNE_FROM] = options->prune_from,
        .filters.tag_focus = options->tagfocus,
        .filters.tag_ignore = options->tagignore,
        .filters.tag_show = options->tagshow,
        .filters.tag_hide = options->taghide,
        .filters.tag_root = options->tagroot,
        .filters.tag_leaf = options->tagleaf,
        .filters.mine = options->mine,
        .filters.libraries = options->libraries,
        .filters.own = options->own,
        .naming = {options->templates, options->overloads, (enum name_style)options->names},
        .granularity = (enum granularity)options->granularity,
        .sample_index = options->sample_index,
        .time = options->time,
        .base_time = options->base_time,
        .no_inlines = options->noinlines,
        .mean = options->mean,
        .normalize = options->normalize,
        .relative_percentages = options->relative_percentages,
    };
}

struct trim_settings options_for_trimming(const struct options *options, size_t usual_count)
{
    size_t automatic_count = options->trim ? usual_count : 0;
    size_t count = options->nodecount < 0 ? automatic_count : (size_t)options->nodecount;
    return (struct trim_settings){
        .order = (enum sort_order)options->sort,
        .node_count = count ? count : SIZE_MAX,
        .node_fraction = options->trim ? options->nodefraction : 0,
        .edge_fraction = options->trim ? options->edgefraction : 0,
        .drop_negative = options->drop_negative,
    };
}
