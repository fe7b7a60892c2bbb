/* What a command is to the shell: its descriptor, and the request that it runs on. */
#pragma once

#include "base/memory.h"
#include "render/summary.h"
#include "shell/messages.h"
#include "shell/session.h"

enum command_arguments {
    TAKES_NOTHING,
    TAKES_FILTERS,       /* [N] [-cum] [FOCUS]... [-IGNORE]... [option=value]... */
    TAKES_PATTERN,       /* a pattern, and then the same */
    TAKES_LABEL_FILTERS, /* the same, with words that filter labels */
    TAKES_OPTIONS,       /* [option=value]... */
    TAKES_WORDS,
    TAKES_FILES,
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
    const char *usage;   /* its arguments */
    const char *summary; /* a few words */
    const char *details; /* a paragraph */
    const char *examples[3];
    enum command_group group;
    enum command_arguments arguments;
    const char *switch_name; /* a switch of its own, such as "-up" */
    const char *file_suffix; /* set if its output is not for a terminal, and goes to a file there */
    bool works_without_profile; /* the others are also flags, as in `pexplore -top` */
    struct error *(*run)(struct request *request);
};

#define COMMAND(name) extern const struct command name##_command;
#include "command_list.h"
#undef COMMAND

/* Ends with NULL. */
extern const struct command *const command_table[];
extern const char *const command_group_names[COMMAND_GROUP_COUNT];

/* By name or alias; NULL if there is none. */
const struct command *command_find(const char *name);

/* The same for a word such as "top30". Sets `*count` to its digits, which may be none. */
const struct command *command_find_counted(const char *word, const char **count);

/* "; did you mean ...?" among commands and options, or "". The caller frees it. */
char *suggest_command_or_option(const char *typed);

struct request {
    const struct command *command;
    struct session *session;
    struct options options; /* the session's, as this command's arguments change them */
    char *pattern;
    string_vector words; /* for TAKES_WORDS and TAKES_FILES */
    bool has_switch;
    struct output output;
    json_t *report;        /* printed when the command is done; NULL unless it is JSON */
    struct error *verdict; /* set to fail the command, and still deliver its output */
};

/* With format=json, starts request->report and returns it; else NULL. */
json_t *request_begin_json(struct request *request);

/* How to trim a table of functions, which has ten rows at the prompt and all in batch use. */
struct trim_settings request_table_trimming(const struct request *request);

/* How many items to show of a list that may be endless: `usual` on the screen at the prompt. */
size_t request_screenful(const struct request *request, size_t usual);
