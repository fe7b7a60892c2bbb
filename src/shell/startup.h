/* The start of a session: the init file, then the flags, then the profiles, then the warnings. */
#pragma once

#include "shell/command_line.h"

/* Only an interactive session has an init file, and an error in that file is reported and passed
 * over. If the command line names no profile, this looks for one. */
MUST_CHECK struct error *start_session(struct session *session, struct command_line *line);

/* Whether a profile is read from standard input, which then cannot also give commands. */
bool names_standard_input(const struct command_line *line);
