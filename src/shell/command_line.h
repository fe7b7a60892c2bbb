/* The program's arguments. */
#pragma once

#include "shell/session.h"

enum action_kind { ACTION_COMMANDS, ACTION_SCRIPT, ACTION_REPORT };

/* One thing for a batch run to do. */
struct action {
    enum action_kind kind;
    const char *text;     /* the commands, the script's path, or the report's name */
    const char *argument; /* of a report, or NULL */
};

/* The `const char *` members point into argv, or into `text`. */
struct command_line {
    string_vector files;
    string_vector base_files;
    bool base_sets_total; /* false for -base */
    VECTOR(struct action) actions;
    struct options options;  /* `is_given` marks those that a flag set */
    const char *output_path; /* or NULL */
    const char *sample_type; /* from a flag such as -inuse_space; or NULL */
    const char *seconds;     /* from -seconds, to add to each URL; or NULL */
    struct fetch_settings fetch;

    bool wants_record; /* the first word is `record` */
    struct record_settings record;
    const char *record_path;      /* from -o; or NULL */
    bool takes_only_record_flags; /* set before parsing, for `record` at the prompt */

    bool wants_help;
    bool wants_version;
    struct arena text;
};

/* Parses argv into `line`, which is zeroed. The session is used only to store the strings of option
 * values. */
MUST_CHECK struct error *command_line_parse(struct command_line *line, struct session *session,
                                            char **arguments);
void command_line_deinit(struct command_line *line);

struct flag_reader;

struct flag {
    const char *name;
    bool takes_value;   /* if not, it is a switch, and may be given as -name=on or -name=off */
    bool is_for_record; /* the command `record` takes it too */
    struct error *(*apply)(struct flag_reader *reader);

    /* For `help` and the manual. */
    const char *argument; /* what its value is called; NULL for a switch */
    const char *help;
};

/* The flags that are neither an option nor a report. Ends with a NULL name. */
extern const struct flag flag_table[];
