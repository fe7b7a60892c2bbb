/* Opening what the command line names, or what it leaves to be understood. */
#pragma once

#include "shell/command_line.h"

MUST_CHECK struct error *open_inputs(struct session *session, struct command_line *line);

/* Whether a profile is read from standard input, which is then no source of commands. */
bool names_standard_input(const struct command_line *line);
