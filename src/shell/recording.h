/* `record`, for the command line and for the prompt: from the settings to a file that is in use. */
#pragma once

#include "shell/session.h"

/* Records, writes the profile to a new file, and loads that as session_load does. `path` may be
 * NULL for the next free name. The command writes to the descriptor `output`.
 *
 * A command that fails is no error here, but sets session->has_failed_command. */
MUST_CHECK struct error *session_record(struct session *session,
                                        const struct record_settings *settings, const char *path,
                                        int output, id_vector *loaded);
