/* From what the user named to inputs of a recording. Everything is recognised by content. */
#pragma once

#include "profile/recording.h"

/* Each argument is a profile, a binary, a perf map, a folder, a URL, or "-" for standard input.
 * On failure the recording is as it was. */
MUST_CHECK struct error *load_arguments(struct recording *recording, const char *const *arguments,
                                        size_t count);

/* Reads one profile from memory. On failure the recording is as it was. */
MUST_CHECK struct error *load_bytes(struct recording *recording, const char *name,
                                    struct slice bytes);
