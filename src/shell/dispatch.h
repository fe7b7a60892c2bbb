/* Runs statements. A statement that fails leaves the session as it was. */
#pragma once

#include <stdio.h>

#include "shell/grammar.h"
#include "shell/session.h"

MUST_CHECK struct error *execute_statement(struct session *session,
                                           const struct statement *statement);

/* These stop at the first statement that fails, and at `quit`. */
MUST_CHECK struct error *execute_text(struct session *session, const char *text);
MUST_CHECK struct error *execute_stream(struct session *session, FILE *stream, const char *name);
MUST_CHECK struct error *execute_file(struct session *session, const char *path);
