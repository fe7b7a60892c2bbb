/* What is said about profiles as soon as they are loaded. */
#pragma once

#include "shell/session.h"

/* Warns of named binaries that are not used, and, in one line, if `inputs` cannot be trusted.
 * A healthy profile gets no word. Fails only when interrupted. */
MUST_CHECK struct error *check_health(struct session *session, const id_vector *inputs);

/* session_load and check_health as one step, which leaves no trace if it is interrupted. */
MUST_CHECK struct error *session_load_checked(struct session *session,
                                              const string_vector *arguments, id_vector *loaded);

/* At the prompt only: one line on what is in use. */
void announce_profiles(const struct session *session);

/* Prints the filters of these options, and how much of the profile they leave. */
MUST_CHECK struct error *announce_filters(struct session *session, const struct options *options);
