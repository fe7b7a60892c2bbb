/* What is said about profiles as soon as they are loaded. */
#pragma once

#include "shell/session.h"

/* Warns of named binaries that are not used, and, in one line, if `inputs` cannot be trusted.
 * A healthy profile gets no word. Fails only when interrupted. */
MUST_CHECK struct error *check_health(struct session *session, const id_vector *inputs);

/* For the prompt: one line on what is in use. */
void announce_profiles(const struct session *session);
