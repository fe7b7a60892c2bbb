/* Writes what is derived from the tables of commands, options and flags, for `make reference`.
 * Usage: write_reference markdown|man|bash|zsh|fish < TEMPLATE
 * A line of the template that is @COMMANDS@, @OPTIONS@ or @FLAGS@ is replaced by that table. */
#include <ctype.h>
#include <stdio.h>
#include <unistd.h>

#include "shell/command.h"
#include "shell/command_line.h"

/* A command, an option or a flag. */
struct entry {
    const char *group; /* the heading of the group that it starts; else NULL */
    const char *name;
    const char *synopsis;
    const char *summary;
    const char *details;
    const char *examples; /* separated by newlines */
    const char *values;   /* as a flag: NULL if it takes none, else its choices or "" */
    bool is_flag;
};

static void print_replacing(const char *text, const char *special, const char *const *replacements)
{
    for (; *text; text++) {
        const char *found = strchr(special, *text);
        if (found)
            fputs(replacements[found - special], stdout);
        else
            putchar(*text);
    }
}

static void write_markdown(const struct entry *entry)
{
    if (entry->group)
        printf("### %s\n\n", entry->group);
    printf("- `%s`: %s.%s%s", entry->synopsis, entry->summary, entry->details[0] ? " " : "",
           entry->details);
    if (entry->examples[0]) {
        fputs(" For example `", stdout);
        print_replacing(entry->examples, "\n", (const char *const[]){"`, `"});
        fputs("`.", stdout);
    }
    puts("\n");
}

static void print_roff(const char *prefix, const char *text, const char *suffix)
{
    fputs(prefix, stdout);
    print_replacing(
        text, "\\-^~`'\n|",
        (const char *const[]){"\\e", "\\-", "\\(ha", "\\(ti", "\\(ga", "\\(aq", "\n.br\n", "|\\:"});
    fputs(suffix, stdout);
}

static void write_man(const struct entry *entry)
{
    if (entry->group)
        print_roff(".SS ", entry->group, "\n");
    print_roff(".TP\n\\fB", entry->synopsis, "\\fR\n");
    printf("%c", toupper((unsigned char)entry->summary[0]));
    print_roff("", entry->summary + 1, ".\n");
    if (entry->details[0])
        print_roff("", entry->details, "\n");
}

static void write_bash(const struct entry *entry)
{
    printf("    [%s%s%s]='%s'\n", entry->is_flag ? "-" : "", entry->name, entry->values ? "=" : "",
           entry->values ? entry->values : "");
}

static void write_zsh(const struct entry *entry)
{
    if (!entry->is_flag) {
        printf("  # At the prompt only: %s\n", entry->name);
        return;
    }
    printf("  '*-%s%s[", entry->name, entry->values && entry->name[1] ? "=" : "");
    print_replacing(entry->summary, "'[]:", (const char *const[]){"'\\''", "\\[", "\\]", "\\:"});
    if (entry->values && entry->values[0])
        printf("]:value:(%s)'\n", entry->values);
    else
        printf("]%s'\n", entry->values ? ":value:_files" : "");
}

static void write_fish(const struct entry *entry)
{
    if (entry->is_flag)
        printf("complete -c pexplore -o %s", entry->name);
    else
        printf("complete -c pexplore -o c -x -a %s", entry->name);
    if (entry->values && entry->values[0])
        printf(" -x -a '%s'", entry->values);
    fputs(entry->values && !entry->values[0] ? " -r -d '" : " -d '", stdout);
    print_replacing(entry->summary, "'", (const char *const[]){"\\'"});
    puts("'");
}

static void write_commands(void (*write_entry)(const struct entry *))
{
    for (const struct command *const *row = command_table; *row; row++) {
        const struct command *command = *row;
        AUTO_FREE char *synopsis =
            string_format("%s%s%s", command->name, command->usage[0] ? " " : "", command->usage);
        AUTO_BUFFER struct buffer details = {0};
        AUTO_BUFFER struct buffer examples = {0};
        buffer_add_text(&details, command->details);
        for (size_t i = 0; i < ARRAY_LENGTH(command->aliases) && command->aliases[i]; i++)
            buffer_format(&details, " Also `%s`.", command->aliases[i]);
        for (size_t i = 0; i < ARRAY_LENGTH(command->examples) && command->examples[i]; i++) {
            if (!strings_equal(command->examples[i], command->name))
                buffer_add_item(&examples, "\n", command->examples[i]);
        }
        bool starts_group = row == command_table || row[-1]->group != command->group;
        write_entry(&(struct entry){
            starts_group ? command_group_names[command->group] : NULL, command->name, synopsis,
            command->summary, buffer_text(&details), buffer_text(&examples),
            command->arguments == TAKES_PATTERN ? "" : NULL, !command->works_without_profile});
    }
}

static void write_options(void (*write_entry)(const struct entry *))
{
    for (const struct option *option = option_table; option < option_table + OPTION_COUNT;
         option++) {
        AUTO_FREE char *usage = option_usage(option);
        AUTO_FREE char *synopsis = string_format("%s=%s", option->name, usage);
        AUTO_FREE char *details = string_format("Default: %s.", option->default_value);
        AUTO_FREE char *example = string_format("%s=%s", option->name, option->example);
        bool is_boolean = option->type == OPTION_TYPE_boolean;
        bool starts_group = option == option_table || option[-1].group != option->group;
        write_entry(&(struct entry){starts_group ? option_group_names[option->group] : NULL,
                                    option->name, synopsis, option->help,
                                    option->default_value[0] ? details : "",
                                    is_boolean || option->choices[0] ? "" : example,
                                    is_boolean ? NULL : option->choices, true});
    }
}

static void write_flags(void (*write_entry)(const struct entry *))
{
    for (const struct flag *flag = flag_table; flag->name; flag++) {
        AUTO_FREE char *synopsis = flag->argument
                                       ? string_format("-%s %s", flag->name, flag->argument)
                                       : string_format("--%s", flag->name);
        write_entry(&(struct entry){NULL, flag->name, synopsis, flag->help, "", "",
                                    flag->takes_value ? "" : NULL, true});
    }
}

int main(int count, char **arguments)
{
    static const struct {
        const char *name;
        void (*write_entry)(const struct entry *);
    } dialects[] = {
        {"markdown", write_markdown}, {"man", write_man},   {"bash", write_bash},
        {"zsh", write_zsh},           {"fish", write_fish},
    };
    void (*write_entry)(const struct entry *) = NULL;
    for (size_t i = 0; count == 2 && i < ARRAY_LENGTH(dialects); i++)
        write_entry =
            strings_equal(arguments[1], dialects[i].name) ? dialects[i].write_entry : write_entry;
    CLEANUP(contents_deinit) struct contents text = {0};
    if (!write_entry || contents_read(STDIN_FILENO, &text))
        return 2;
    struct slice rest = text.bytes;
    for (struct slice line; slice_take_line(&rest, &line);) {
        if (slice_equals(line, "@COMMANDS@"))
            write_commands(write_entry);
        else if (slice_equals(line, "@OPTIONS@"))
            write_options(write_entry);
        else if (slice_equals(line, "@FLAGS@"))
            write_flags(write_entry);
        else
            printf("%.*s\n", SLICE_PRINTF(line));
    }
    return 0;
}
