/* Takes a command's output to the terminal, a pager, a file or a pipe. */
#pragma once

#include "base/output_file.h"
#include "shell/grammar.h"
#include "shell/request.h"

/* A zeroed one is closed. */
struct delivery {
    struct output_file file;
    char *path;
    const char *shell_command; /* or NULL */
    bool announces_file;       /* the file's name was made up, so it must be printed */
    /* The file is that of -output, to which later reports are appended. */
    bool uses_session_file;
};

/* Sets up request->output. */
MUST_CHECK struct error *delivery_open(struct delivery *delivery, struct request *request,
                                       const struct statement *statement);

/* Fails if the output would replace a source file that the report quotes. */
MUST_CHECK struct error *delivery_check_sources(const struct delivery *delivery,
                                                const struct report *report);

MUST_CHECK struct error *delivery_finish(struct delivery *delivery, struct request *request);

/* Leaves a file as it was, unless the delivery was finished. */
void delivery_deinit(struct delivery *delivery);
