/* Loads what the user named into a recording. Each file is recognised by its content. */
#pragma once

#include "profile/recording.h"

/* Each argument is a profile, a binary, a perf map, a folder, a URL, or "-" for standard input. A
 * file in a folder that is not a profile, a binary or a perf map is added to `passed_over`. On
 * failure the recording is as it was. */
MUST_CHECK struct error *load_arguments(struct recording *recording, const string_vector *arguments,
                                        string_vector *passed_over);

/* Reads one profile from memory. On failure the recording is as it was. */
MUST_CHECK struct error *load_bytes(struct recording *recording, const char *name,
                                    struct slice bytes);
