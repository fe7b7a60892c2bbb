#include "shell/command.h"

const char *const command_group_names[COMMAND_GROUP_COUNT] = {
    [COMMANDS_REPORTS] = "Reports", [COMMANDS_PICTURES] = "Pictures",
    [COMMANDS_EXPORTS] = "Exports", [COMMANDS_INPUTS] = "Inputs",
    [COMMANDS_SESSION] = "Session",
};

const struct command *command_find(const char *name)
{
    for (const struct command *const *command = command_table; *command; command++) {
        bool is_it = strings_equal((*command)->name, name);
        for (size_t i = 0; i < ARRAY_LENGTH((*command)->aliases) && (*command)->aliases[i]; i++)
            is_it |= strings_equal((*command)->aliases[i], name);
        if (is_it)
            return *command;
    }
    return NULL;
}

const struct command *command_find_counted(const char *word, const char **count)
{
    *count = word + strlen(word);
    while (*count > word && is_digit((*count)[-1]))
        (*count)--;
    AUTO_FREE char *name = slice_copy(slice_between(word, *count));
    const struct command *command = command_find(name);
    return command && (!**count || command->arguments == TAKES_FILTERS) ? command : NULL;
}

char *suggest_command_or_option(const char *typed)
{
    /* pprof has these two. */
    if (strings_equal(typed, "http") || strings_equal(typed, "weblist"))
        return string_copy("; there is no web interface, but see list, web and `flame > x.svg`");
    struct nearest nearest = {.typed = typed};
    for (const struct command *const *command = command_table; *command; command++)
        nearest_offer(&nearest, (*command)->name, (*command)->name);
    offer_options(&nearest);
    return nearest_suggestion(&nearest);
}
