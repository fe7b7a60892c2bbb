#include <ctype.h>

#include "render/table.h"
#include "shell/command_line.h"
#include "shell/request.h"

enum { INDENT = 2, GROUP_COLUMN = 10 };

/* Lists all commands and options. Only the reports get a summary, so that the list fits a
 * screen. */
static void write_overview(struct output *output)
{
    AUTO_TABLE struct table table = {.layout = "lLLL"};
    size_t listed = 0;
    for (const struct command *const *command = command_table; *command; command++) {
        if ((*command)->group != COMMANDS_REPORTS)
            continue;
        table_add(&table, STYLE_HEADING, (*command)->name);
        table_add(&table, STYLE_PLAIN, (*command)->summary);
        if (++listed % 2 == 0)
            table_end_row(&table);
    }
    if (listed % 2)
        table_end_row(&table);
    table_write(&table, output);
    for (enum command_group group = COMMANDS_REPORTS + 1; group < COMMAND_GROUP_COUNT; group++) {
        output_format(output, "%-*s", GROUP_COLUMN - 1, command_group_names[group]);
        for (const struct command *const *command = command_table; *command; command++) {
            if ((*command)->group == group)
                output_format(output, " %s", (*command)->name);
        }
        output_format(output, "\n");
    }
    output_line(output, STYLE_HEADING, "Options, set with name=value:");
    for (enum option_group group = 0; group < OPTION_GROUP_COUNT; group++) {
        AUTO_BUFFER struct buffer names = {0};
        for (size_t i = 0; i < OPTION_COUNT; i++) {
            if (option_table[i].group == group)
                buffer_add_item(&names, " ", option_table[i].name);
        }
        output_format(output, "%-*s", GROUP_COLUMN, option_group_names[group]);
        output_paragraph(output, GROUP_COLUMN, GROUP_COLUMN, buffer_text(&names));
    }
    output_format(output, "Add `> file` or `| command` to any report. `help NAME` tells more.\n");
}

static void write_command(struct output *output, const struct command *command)
{
    output_line(output, STYLE_HEADING, "%s%s%s", command->name, command->usage[0] ? " " : "",
                command->usage);
    AUTO_BUFFER struct buffer text = {0};
    buffer_format(&text, "%s. %s", command->summary, command->details);
    text.data[0] = (char)toupper((unsigned char)text.data[0]);
    for (size_t i = 0; i < ARRAY_LENGTH(command->aliases) && command->aliases[i]; i++)
        buffer_format(&text, " Also `%s`.", command->aliases[i]);
    output_indented(output, INDENT, buffer_text(&text));
    output_format(output, "Examples:\n");
    for (size_t i = 0; i < ARRAY_LENGTH(command->examples) && command->examples[i]; i++)
        output_format(output, "%*s%s\n", INDENT, "", command->examples[i]);
}

static void write_option(struct output *output, const struct option *option, const char *value)
{
    AUTO_FREE char *usage = option_usage(option);
    AUTO_FREE char *text =
        string_format("%c%s. By default %s, and now %s.", toupper((unsigned char)option->help[0]),
                      option->help + 1, option->default_value[0] ? option->default_value : "unset",
                      value[0] ? value : "unset");
    output_line(output, STYLE_HEADING, "%s=%s", option->name, usage);
    output_indented(output, INDENT, text);
    if (option->type == OPTION_TYPE_pattern)
        output_indented(output, INDENT,
                        "A pattern is a regular expression, or a name pasted from a report. "
                        "Filters also try source files and the paths of binaries.");
    output_format(output, "Examples:\n%*s%s=%s\n%*s%s=\n", INDENT, "", option->name,
                  option->example, INDENT, "", option->name);
}

static void write_usage(struct output *output)
{
    output_format(output,
                  "Usage: pexplore [FLAG]... [BINARY]... [PROFILE|FOLDER|URL|-]...\n"
                  "       pexplore record [FLAG]... [--] COMMAND [ARGUMENT]...\n"
                  "Opens profiles at a prompt, or runs commands on them. Files are told "
                  "apart by content.\n`record` first runs a command, and writes its profile.\n\n");
    AUTO_TABLE struct table table = {.layout = "LL"};
    for (const struct flag *flag = flag_table; flag->name; flag++) {
        table_format(&table, STYLE_HEADING, "%s%s %s", flag->argument ? "-" : "--", flag->name,
                     flag->argument ? flag->argument : "");
        table_add(&table, STYLE_PLAIN, flag->help);
        table_end_row(&table);
    }
    table_write(&table, output);
    output_format(output,
                  "\nEach report and each option is a flag too: -top -list=main -focus=parse "
                  "-cum -lines\n\n");
    write_overview(output);
}

static struct error *run(struct request *request)
{
    if (request->words.count == 0)
        write_overview(&request->output);
    vector_foreach (word, &request->words) {
        const struct command *command = command_find(*word);
        const struct option *option = option_find(*word);
        option = option ? option : option_with_bare_choice(*word);
        if (command) {
            write_command(&request->output, command);
        } else if (option) {
            write_option(&request->output, option, request->options.spelt[option - option_table]);
        } else if (strings_equal(*word, "usage")) {
            write_usage(&request->output);
        } else {
            AUTO_FREE char *suggestion = suggest_command_or_option(*word);
            return error_create(ERROR_FAILED, "no command or option '%s'%s", *word, suggestion);
        }
    }
    return NULL;
}

const struct command help_command = {
    .name = "help",
    .aliases = {"?"},
    .usage = "[NAME]",
    .summary = "list the commands, or explain one",
    .details = "NAME is a command, an option, or `usage` for the command line.",
    .examples = {"help", "help list", "help focus"},
    .group = COMMANDS_SESSION,
    .arguments = TAKES_TOPICS,
    .works_without_profile = true,
    .only_explains = true,
    .run = run,
};
