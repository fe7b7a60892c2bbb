#include "shell/assignment.h"

#include <unistd.h>

#include "analysis/view/labels.h"
#include "analysis/view/pattern.h"
#include "base/memory.h"
#include "shell/command.h"
#include "shell/health.h"

struct error *assign_by_name(struct session *session, struct options *options, const char *name,
                             const char *value, bool *is_known)
{
    const struct option *option = option_find(name);
    const struct option *chosen_for = option ? NULL : option_with_bare_choice(name);
    *is_known = option || chosen_for;

    if (option && !value && option->type != OPTION_TYPE_boolean) {
        AUTO_FREE char *usage = option_usage(option);
        return error_create(ERROR_FAILED, "%s needs a value: %s=%s (it is now '%s')", name, name,
                            usage, options->spelt[option - option_table]);
    }
    if (option)
        return option_set(options, &session->strings, option, value ? value : "on");
    bool is_chosen = true;
    if (chosen_for && value && !boolean_parse(value, &is_chosen))
        return error_create(ERROR_FAILED, "bad value '%s'; expected %s=on|off", value, name);
    return chosen_for ? option_set(options, &session->strings, chosen_for, is_chosen ? name : "")
                      : NULL;
}

static struct error *check_sample_type(const struct session *session, const char *list)
{
    CLEANUP(selection_deinit) struct selection selection = session_selection(session);
    TRY(session_require_profile(session));
    AUTO_VECTOR id_vector inputs = {0};
    series_choose_last(session->recording, id_list_of(&selection.inputs), &inputs);
    CLEANUP(string_vector_deinit) string_vector types = {0};
    split_sample_types(session->recording, id_list_of(&inputs), list, &types);
    vector_foreach (type, &types) {
        CLEANUP(measure_deinit) struct measure measure = {0};
        TRY(measure_init(&measure, session->recording, id_list_of(&inputs), *type));
    }
    return NULL;
}

struct error *assign_sample_type(struct session *session, struct options *options, const char *word)
{
    struct error *error = check_sample_type(session, word);
    struct slice type = slice_of(word);
    bool is_mean = error && slice_take_prefix(&type, "mean_");
    if (is_mean || (error && slice_take_prefix(&type, "total_"))) {
        error_destroy(error);
        error = check_sample_type(session, type.data);
    }
    TRY(error);
    if (type.size < strlen(word))
        TRY(option_set(options, &session->strings, &option_table[OPTION_mean],
                       is_mean ? "on" : ""));
    return option_set(options, &session->strings, &option_table[OPTION_sample_index], type.data);
}

static struct error *check_pattern(struct session *session, const struct options *options,
                                   const char *text)
{
    struct frames *frames = NULL;
    CLEANUP(pattern_deinit) struct pattern pattern = {0};
    TRY(session_frames(session, options, &frames));
    return pattern_init(&pattern, text, frames);
}

struct error *check_option(struct session *session, const struct options *options,
                           enum option_id id)
{
    const char *value = options->spelt[id];
    if (!value[0] || session->in_use.count == 0)
        return NULL;
    switch (option_table[id].type) {
    case OPTION_TYPE_sample_type:
        return check_sample_type(session, value);
    case OPTION_TYPE_path:
        return access(value, R_OK) == 0 ? NULL : error_from_errno(ERROR_FAILED, "%s", value);
    case OPTION_TYPE_pattern:
        return check_pattern(session, options, value);
    case OPTION_TYPE_label_filter: {
        CLEANUP(label_filter_deinit) struct label_filter filter = {0};
        return label_filter_init(&filter, value, session->recording);
    }
    case OPTION_TYPE_label_pattern: {
        AUTO_REGEX struct regex *regex = NULL;
        return regex_compile(value, &regex);
    }
    default:
        return NULL;
    }
}

struct error *check_options(struct session *session, const struct options *options,
                            const struct options *old)
{
    for (enum option_id id = 0; id < OPTION_COUNT; id++) {
        if (!strings_equal(options->spelt[id], old->spelt[id]))
            TRY(check_option(session, options, id));
    }
    return NULL;
}

static bool changes_a_filter(const struct options *options, const struct options *old)
{
    for (enum option_id id = 0; id < OPTION_COUNT; id++) {
        if ((option_table[id].traits & (OPTION_IS_FILTER | OPTION_SHOWS_IN_PROMPT)) &&
            !strings_equal(options->spelt[id], old->spelt[id]))
            return true;
    }
    return false;
}

/* At the prompt, a new filter shows at once what it leaves. */
static struct error *show_effect_of_filters(struct session *session, const struct options *options)
{
    struct view_settings settings = options_for_view(options);
    bool was_typed = session->is_interactive && session->script_depth == 0;
    bool narrows = filters_are_active(&settings.filters) || window_is_set(&settings.time) ||
                   window_is_set(&settings.base_time);
    if (!was_typed || session->in_use.count == 0 || !narrows ||
        !changes_a_filter(options, &session->options))
        return NULL;
    return announce_filters(session, options);
}

static void clear_filters(struct options *options)
{
    for (enum option_id id = 0; id < OPTION_COUNT; id++) {
        if (option_table[id].traits & OPTION_CLEARED_BY_COLON)
            option_reset(options, &option_table[id]);
    }
}

static struct error *assign(struct session *session, struct options *options, const char *name,
                            const char *value)
{
    if (strings_equal(name, ":") && !value) {
        clear_filters(options);
        return NULL;
    }
    bool is_known = false;
    TRY(assign_by_name(session, options, name, value, &is_known));
    if (!is_known && !value && name[0] && !is_digit(name[0])) {
        /* The word may be a sample type, which only the profiles can tell. */
        TRY(session_finish_start(session));
        *options = session->options;
        struct error *error = assign_sample_type(session, options, name);
        is_known = !error;
        error_destroy(error);
    }
    if (is_known)
        return NULL;
    AUTO_FREE char *suggestion = suggest_command_or_option(name);
    return error_create(ERROR_FAILED, "unknown command or option '%s'%s", name,
                        suggestion[0] ? suggestion : "; `help` lists them");
}

struct error *execute_assignment(struct session *session, const struct statement *statement)
{
    AUTO_BUFFER struct buffer words = {0};
    vector_foreach (word, &statement->words)
        buffer_add_item(&words, " ", word->text);
    const char *value = statement->words.count ? buffer_text(&words) : statement->value;

    struct options options = session->options;
    TRY(assign(session, &options, statement->name, value));
    if (statement->redirection)
        return error_create(ERROR_FAILED, "%s prints nothing to redirect", statement->name);
    TRY(check_options(session, &options, &session->options));
    TRY(show_effect_of_filters(session, &options));
    thresholds_note_change(&session->unchecked, &options, &session->options);
    session->options = options;
    return NULL;
}
