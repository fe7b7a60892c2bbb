#include "shell/completion.h"

#include "analysis/view/labels.h"
#include "render/text.h"
#include "shell/command.h"

struct completer {
    struct session *session;
    const char *word;
    const char *prefix;    /* what stays before each choice, such as the dash of -malloc */
    struct slice assigned; /* the word before the "=" that the word follows; or empty */
    struct completions result;
};

static void add_choice(struct completer *completer, struct slice choice, const char *suffix)
{
    struct buffer text = {0};
    buffer_add_text(&text, completer->prefix);
    text_add_printable(&text, choice);
    buffer_add_text(&text, suffix);
    vector_push(&completer->result.words, buffer_release(&text));
}

static void offer(struct completer *completer, struct slice choice, const char *suffix)
{
    if (slice_starts_with(choice, completer->word))
        add_choice(completer, choice, suffix);
}

static void offer_each(struct completer *completer, const char *choices)
{
    struct slice rest = slice_of(choices);
    for (struct slice choice; slice_take_word(&rest, &choice);)
        offer(completer, choice, "");
}

static void offer_sample_types(struct completer *completer)
{
    AUTO_VECTOR name_vector types = {0};
    session_sample_types(completer->session, &types);
    vector_foreach (type, &types)
        offer(completer, slice_of(*type), "");
}

static void offer_commands_and_options(struct completer *completer, bool is_statement)
{
    for (const struct command *const *command = command_table; *command; command++) {
        offer(completer, slice_of((*command)->name), "");
        for (size_t i = 0; i < ARRAY_LENGTH((*command)->aliases); i++) {
            const char *alias = (*command)->aliases[i];
            if (alias && strlen(alias) > 1) /* a single letter needs no completing */
                offer(completer, slice_of(alias), "");
        }
    }
    for (const struct option *option = option_table; option < option_table + OPTION_COUNT; option++)
        offer(completer, slice_of(option->name), is_statement ? "=" : "");
    if (is_statement)
        offer_sample_types(completer);
}

/* Offers the names that start with the word. If none does, it offers those that contain it, so that
 * "push" finds Vector::push. */
static void offer_functions(struct completer *completer)
{
    struct session *session = completer->session;
    struct frames *frames = NULL;
    if (session->in_use.count)
        error_destroy(session_frames(session, &session->options, &frames));
    if (!frames)
        return;
    CLEANUP(naming_deinit) struct naming naming;
    naming_init(&naming, frames, options_for_view(&session->options).naming);
    vector_foreach (group, &naming.groups)
        offer(completer, slice_of(group->name), "");
    if (completer->result.words.count)
        return;
    vector_foreach (group, &naming.groups) {
        if (strstr(group->name, completer->word))
            add_choice(completer, slice_of(group->name), "");
    }
}

static void offer_label_keys(struct completer *completer, const char *suffix)
{
    const struct recording *recording = completer->session->recording;
    AUTO_KEY_POOL KEY_POOL(uint32_t) keys = {0};
    for (uint32_t set = 0; set < blob_pool_count(&recording->label_sets); set++) {
        struct labels labels = recording_labels(recording, set);
        for (size_t i = 0; i < labels.count; i++)
            key_pool_intern(&keys, &labels.items[i].key);
    }
    vector_foreach (key, &keys)
        offer(completer, blob_pool_get(&recording->strings, *key), suffix);
}

static void offer_label_values(struct completer *completer, struct slice key)
{
    const struct recording *recording = completer->session->recording;
    CLEANUP(blob_pool_deinit) struct blob_pool values = {0};
    AUTO_BUFFER struct buffer value = {0};
    for (uint32_t set = 0; set < blob_pool_count(&recording->label_sets); set++) {
        struct labels labels = recording_labels(recording, set);
        for (size_t i = 0; i < labels.count; i++) {
            if (!slice_equals(key, recording_string(recording, labels.items[i].key)))
                continue;
            buffer_clear(&value);
            label_write_value(recording, &labels.items[i], &value);
            blob_pool_intern(&values, buffer_slice(&value));
        }
    }
    vector_foreach (text, &values.blobs)
        offer(completer, *text, "");
}

/* `key` is what precedes the word's "=", if anything does. */
static void offer_label_filters(struct completer *completer, struct slice key)
{
    slice_take_prefix(&key, "-");
    if (is_label_key(completer->session->recording, key))
        offer_label_values(completer, key);
    else
        offer_label_keys(completer, "=");
}

static void offer_values(struct completer *completer, const struct option *option)
{
    switch (option->type) {
    case OPTION_TYPE_boolean:
        offer_each(completer, "on off");
        break;
    case OPTION_TYPE_unit:
        offer_each(completer, "auto ns us ms s min hrs B kB MB GB");
        break;
    case OPTION_TYPE_pattern:
        offer_functions(completer);
        break;
    case OPTION_TYPE_sample_type:
        offer_sample_types(completer);
        break;
    case OPTION_TYPE_label_filter:
        offer_label_filters(completer, completer->assigned);
        break;
    case OPTION_TYPE_label_pattern:
    case OPTION_TYPE_label_keys:
        offer_label_keys(completer, "");
        break;
    case OPTION_TYPE_path:
    case OPTION_TYPE_paths:
        completer->result.wants_files = true;
        break;
    default:
        offer_each(completer, option->choices);
    }
}

static void offer_arguments(struct completer *completer, const struct command *command)
{
    completer->result.wants_files = command_takes_files(command);
    if (command->arguments == TAKES_TOPICS) {
        offer_commands_and_options(completer, false);
    } else if (command->arguments == TAKES_LABEL_FILTERS) {
        offer_label_filters(completer, completer->assigned);
    } else if (command_takes_functions(command)) {
        if (completer->word[0] == '-') {
            offer_each(completer, "-cum");
            offer_each(completer, command->switch_name ? command->switch_name : "");
            completer->prefix = "-";
            completer->word++;
        }
        if (completer->result.words.count == 0)
            offer_functions(completer);
    }
}

static struct slice find_assigned(const char *before)
{
    struct slice text = slice_of(before);
    if (!slice_take_suffix(&text, "="))
        return slice_of("");
    const char *start = slice_end(text);
    while (start > before && !strchr(COMPLETION_WORD_BREAKS, start[-1]))
        start--;
    return slice_between(start, slice_end(text));
}

/* The option that the statement's last word sets, as in "top sort=" or "top tagfocus=thread=". */
static const struct option *find_last_option(struct slice statement)
{
    struct slice word = slice_take_last_word(&statement);
    struct slice name = word;
    slice_take_field(&word, '=', &name);
    AUTO_FREE char *copy = slice_copy(name);
    return option_find(copy);
}

struct completions complete_word(struct session *session, const char *before, const char *word)
{
    struct completer completer = {session, word, .prefix = "", .assigned = find_assigned(before)};
    const char *separator = strrchr(before, ';');
    struct slice statement = slice_trim(slice_of(separator ? separator + 1 : before));
    AUTO_FREE char *name = slice_copy(slice_head(statement, strcspn(statement.data, " \t=")));
    const char *count;
    const struct command *command = command_find_counted(name, &count);
    const struct option *option = option_find(name);
    if (command)
        option = completer.assigned.size ? find_last_option(statement) : NULL;
    if (statement.size == 0)
        offer_commands_and_options(&completer, true);
    else if (slice_ends_with(statement, " >") || slice_ends_with(statement, " >>") ||
             slice_find(statement, " |"))
        completer.result.wants_files = true;
    else if (option)
        offer_values(&completer, option);
    else if (command)
        offer_arguments(&completer, command);
    return completer.result;
}
