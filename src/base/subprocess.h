/* Running other programs. No shell stands between: arguments arrive as they are. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

struct subprocess {
    const char *const *arguments; /* NULL-terminated; the first is looked up in PATH */
    const char *package;          /* what to install when it is not there, or NULL */
    struct slice input;           /* its standard input */
    struct buffer *output;        /* collects its standard output; if NULL, it inherits ours */
};

/* Runs the program to its end. Fails unless it exits with 0. Ctrl-C ends a program whose output is
 * collected; any other, such as a pager, decides for itself. */
MUST_CHECK struct error *subprocess_run(const struct subprocess *program);

/* Gives `input` to a shell command that the user typed, or set as the pager. */
MUST_CHECK struct error *subprocess_pipe_to_shell(const char *command, struct slice input);
