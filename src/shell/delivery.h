/* Getting a command's output to where it belongs: the terminal, a pager, a file or a pipe. */
#pragma once

#include "base/output_file.h"
#include "shell/command.h"
#include "shell/grammar.h"

/* A zeroed one is closed. */
struct delivery {
    struct output_file file;
    char *path;
    const char *shell_command; /* or NULL */
    bool announces_file;
    bool uses_session_file;
};

/* Sets up request->output. */
MUST_CHECK struct error *delivery_open(struct delivery *delivery, struct request *request,
                                       const struct statement *statement);
MUST_CHECK struct error *delivery_finish(struct delivery *delivery, struct request *request);

/* Leaves a file as it was, unless the delivery was finished. */
void delivery_deinit(struct delivery *delivery);
