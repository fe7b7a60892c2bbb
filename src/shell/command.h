/* A command's descriptor, and how the shell finds one by name. */
#pragma once

#include "base/memory.h"
#include "render/renderer.h"
#include "shell/messages.h"
#include "shell/session.h"

enum command_arguments {
    TAKES_NOTHING,
    TAKES_FILTERS,       /* [N] [-cum] [FOCUS]... [-IGNORE]... [option=value]... */
    TAKES_PATTERN,       /* a pattern, and then all that TAKES_FILTERS takes */
    TAKES_LABEL_FILTERS, /* like TAKES_FILTERS, but FOCUS and IGNORE select labels */
    TAKES_OPTIONS,       /* [option=value]... */
    TAKES_WORDS,         /* at least one */
    TAKES_FILES,         /* at least one, and wildcards are expanded */
    TAKES_COMMAND_LINE,  /* any number of words, and wildcards are expanded */
    TAKES_TOPICS,        /* any number of names of commands and options */
};

enum command_group {
    COMMANDS_REPORTS,
    COMMANDS_PICTURES,
    COMMANDS_EXPORTS,
    COMMANDS_INPUTS,
    COMMANDS_SESSION,
    COMMAND_GROUP_COUNT,
};

struct request;

struct command {
    const char *name;
    const char *aliases[2];

    /* For `help` and the manual. No behaviour depends on these. */
    const char *usage;   /* its arguments */
    const char *summary; /* a few words */
    const char *details; /* a paragraph */
    const char *examples[3];
    enum command_group group;

    enum command_arguments arguments;
    const char *switch_name; /* a switch of its own, such as "-up" */
    /* If set, output that would go to a terminal goes to a new file with this suffix, such as
     * profile001.svg. */
    const char *file_suffix;
    /* The extensions of the file formats that it writes, apart from text and JSON reports. */
    const char *extensions[2];
    /* If false, the command needs a profile, and can also be given as a flag: `pexplore -top`. */
    bool works_without_profile;
    bool only_explains;  /* it neither uses nor changes the session */
    bool loads_profiles; /* if it comes first, start-up looks for no profile of its own */
    bool runs_commands;  /* it runs other commands, and so cannot itself be redirected */
    const struct renderer *renderer; /* draws the report that `run` leaves in the request */
    struct error *(*run)(struct request *request);
};

/* Defined in commands/, and ended by NULL. */
extern const struct command *const command_table[];
extern const char *const command_group_names[COMMAND_GROUP_COUNT];

/* Whether its arguments are patterns or names of functions. */
static inline bool command_takes_functions(const struct command *command)
{
    return command->arguments == TAKES_FILTERS || command->arguments == TAKES_PATTERN;
}

static inline bool command_takes_files(const struct command *command)
{
    return command->arguments == TAKES_FILES || command->arguments == TAKES_COMMAND_LINE;
}

/* By name or alias; NULL if there is none. */
const struct command *command_find(const char *name);

/* Like command_find, but the word may end in a count, as "top30" does. Points `*count` at those
 * digits, or at "" if there are none. */
const struct command *command_find_counted(const char *word, const char **count);

/* "; did you mean ...?" among commands and options, or "". The caller frees it. */
char *suggest_command_or_option(const char *typed);
