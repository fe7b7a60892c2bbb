/* The program's arguments. */
#pragma once

#include "shell/session.h"

enum action_kind { ACTION_COMMANDS, ACTION_SCRIPT, ACTION_REPORT };

/* What batch use is to do. */
struct action {
    enum action_kind kind;
    const char *text;     /* the commands, the script's path, or the report's name */
    const char *argument; /* of a report, or NULL */
};

/* The strings are the arguments', or live in `text`. */
struct command_line {
    string_vector files;
    string_vector base_files;
    VECTOR(struct action) actions;
    const char *sample_type; /* from a flag such as -inuse_space; or NULL */
    const char *seconds;     /* to ask a URL for; or NULL */
    bool wants_help;
    bool wants_version;
    struct arena text;
};

/* Sets the session's options as the flags say. */
MUST_CHECK struct error *command_line_parse(struct command_line *line, struct session *session,
                                            char **arguments);
void command_line_deinit(struct command_line *line);

struct flag {
    const char *name;
    const char *argument; /* its name in help, or NULL if it takes none */
    const char *help;
};

/* The flags that are neither an option nor a report. Ends with a NULL name. */
extern const struct flag flag_table[];
