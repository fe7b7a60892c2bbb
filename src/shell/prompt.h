/* The interactive prompt, with line editing, history and completion. */
#pragma once

#include "shell/session.h"

/* Reads commands until `quit` or the end of input. */
MUST_CHECK struct error *prompt_run(struct session *session);
