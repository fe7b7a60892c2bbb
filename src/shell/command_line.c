#include "shell/command_line.h"

#include "shell/assignment.h"
#include "shell/command.h"

enum flag_id {
    FLAG_COMMANDS,
    FLAG_SCRIPT,
    FLAG_OUTPUT,
    FLAG_DIFF_BASE,
    FLAG_BASE,
    FLAG_SECONDS,
    FLAG_JSON,
    FLAG_HELP,
    FLAG_VERSION,
    FLAG_COUNT,
};

const struct flag flag_table[FLAG_COUNT + 1] = {
    [FLAG_COMMANDS] = {"c", "COMMANDS", "run the commands and leave; may be repeated"},
    [FLAG_SCRIPT] = {"f", "FILE", "run the commands in a file and leave"},
    [FLAG_OUTPUT] = {"output", "FILE", "write the reports to a file"},
    [FLAG_DIFF_BASE] = {"diff_base", "FILE", "compare with this profile; percentages are of it"},
    [FLAG_BASE] = {"base", "FILE", "subtract this profile; percentages are of all changes"},
    [FLAG_SECONDS] = {"seconds", "N", "ask a URL for a profile of this length"},
    [FLAG_JSON] = {"json", NULL, "print reports as JSON"},
    [FLAG_HELP] = {"help", NULL, "print this help"},
    [FLAG_VERSION] = {"version", NULL, "print the version"},
};

/* pprof's flags that select a sample type. */
static const char *const sample_type_flags[] = {
    "inuse_space", "inuse_objects", "alloc_space", "alloc_objects",
    "contentions", "total_delay",   "mean_delay",  NULL,
};

struct flag_reader {
    struct command_line *line;
    struct session *session;
    char **next;
    const char *name;
    const char *value; /* NULL unless it was given, or has been taken */
};

static struct error *take_value(struct flag_reader *reader)
{
    if (!reader->value && !*reader->next)
        return error_create(ERROR_USAGE, "-%s needs a value", reader->name);
    if (!reader->value)
        reader->value = *reader->next++;
    return NULL;
}

static struct error *set_option(struct flag_reader *reader, enum option_id id, const char *value)
{
    struct session *session = reader->session;
    return option_set(&session->options, &session->strings, &option_table[id], value);
}

static struct error *take_own_flag(struct flag_reader *reader, enum flag_id id)
{
    struct command_line *line = reader->line;
    bool is_on = true;
    if (flag_table[id].argument)
        TRY(take_value(reader));
    else if (reader->value && !boolean_parse(reader->value, &is_on))
        return error_create(ERROR_USAGE, "-%s takes no value", reader->name);

    if (id == FLAG_COMMANDS || id == FLAG_SCRIPT) {
        vector_push(
            &line->actions,
            (struct action){id == FLAG_SCRIPT ? ACTION_SCRIPT : ACTION_COMMANDS, reader->value});
    } else if (id == FLAG_BASE || id == FLAG_DIFF_BASE) {
        if (line->base_files.count && reader->session->base_sets_total != (id == FLAG_DIFF_BASE))
            return error_create(ERROR_USAGE, "-base and -diff_base do not go together");
        reader->session->base_sets_total = id == FLAG_DIFF_BASE;
        vector_push(&line->base_files, string_copy(reader->value));
    } else if (id == FLAG_OUTPUT) {
        reader->session->output_path = reader->value;
    } else if (id == FLAG_SECONDS) {
        uint64_t seconds;
        if (!slice_to_decimal(slice_of(reader->value), &seconds) || seconds == 0)
            return error_create(ERROR_USAGE, "-seconds takes a whole number above 0");
        line->seconds = reader->value;
    }
    line->wants_help |= id == FLAG_HELP && is_on;
    line->wants_version |= id == FLAG_VERSION && is_on;
    return id == FLAG_JSON ? set_option(reader, OPTION_format, is_on ? "json" : "text") : NULL;
}

static const char *names_for_demangling(struct slice mode)
{
    if (slice_equals(mode, "full"))
        return "full";
    return slice_equals(mode, "none") ? "mangled" : "auto";
}

/* pprof's -symbolize is a list, which also says how to demangle. */
static struct error *take_symbolize(struct flag_reader *reader)
{
    TRY(take_value(reader));
    struct slice rest = slice_of(reader->value);
    for (struct slice part; slice_take_field(&rest, ':', &part);) {
        AUTO_FREE char *choice = slice_copy(part);
        if (slice_take_prefix(&part, "demangle="))
            TRY(set_option(reader, OPTION_names, names_for_demangling(part)));
        else if (!slice_ends_with(part, "local") && !slice_equals(part, "remote"))
            TRY(set_option(reader, OPTION_symbolize, slice_equals(part, "no") ? "none" : choice));
    }
    return NULL;
}

static struct error *take_report(struct flag_reader *reader, const struct command *command)
{
    bool is_on = true;
    if (command->arguments == TAKES_PATTERN)
        TRY(take_value(reader));
    else if (reader->value && !boolean_parse(reader->value, &is_on))
        return error_create(ERROR_USAGE, "-%s takes no value", reader->name);
    const char *pattern = command->arguments == TAKES_PATTERN ? reader->value : NULL;
    if (is_on)
        vector_push(&reader->line->actions, (struct action){ACTION_REPORT, reader->name, pattern});
    return NULL;
}

static struct error *take_flag(struct flag_reader *reader)
{
    const char *name = strings_equal(reader->name, "h") ? "help" : reader->name;
    for (enum flag_id id = 0; id < FLAG_COUNT; id++) {
        if (strings_equal(name, flag_table[id].name))
            return take_own_flag(reader, id);
    }
    if (slice_is_any_of(slice_of(name), sample_type_flags)) {
        reader->line->sample_type = name;
        return NULL;
    }
    const char *count;
    const struct command *command = command_find_counted(name, &count);
    if (command && !command->works_without_profile)
        return take_report(reader, command);
    const struct option *option = option_find(name);
    if (option == &option_table[OPTION_symbolize])
        return take_symbolize(reader);
    if (option && option->type != OPTION_TYPE_boolean)
        TRY(take_value(reader));

    bool is_known = false;
    TRY(assign_by_name(reader->session, &reader->session->options, name, reader->value, &is_known));
    if (is_known)
        return NULL;
    AUTO_FREE char *suggestion = suggest_command_or_option(name);
    return error_create(ERROR_USAGE, "unknown flag -%s%s", name,
                        suggestion[0] ? suggestion : "; see --help");
}

struct error *command_line_parse(struct command_line *line, struct session *session,
                                 char **arguments)
{
    struct flag_reader reader = {.line = line, .session = session, .next = arguments};
    bool flags_have_ended = false;
    while (*reader.next) {
        const char *argument = *reader.next++;
        if (flags_have_ended || argument[0] != '-' || !argument[1]) {
            vector_push(&line->files, string_copy(argument));
        } else if (strings_equal(argument, "--")) {
            flags_have_ended = true;
        } else {
            const char *name = argument + 1 + (argument[1] == '-');
            const char *equals = strchrnul(name, '=');
            reader.name = arena_copy(&line->text, slice_between(name, equals));
            reader.value = *equals ? equals + 1 : NULL;
            TRY(error_as(ERROR_USAGE, take_flag(&reader)));
        }
    }
    return NULL;
}

void command_line_deinit(struct command_line *line)
{
    string_vector_deinit(&line->files);
    string_vector_deinit(&line->base_files);
    vector_deinit(&line->actions);
    arena_deinit(&line->text);
}
