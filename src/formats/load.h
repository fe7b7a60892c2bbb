/* Loads what the user named into a recording. Each file is recognised by its content. */
#pragma once

#include "formats/url.h"
#include "profile/recording.h"

/* What the user is to be told of a load. A zeroed one is empty. */
struct load_notes {
    string_vector passed_over; /* the files in folders that are no profile, binary or perf map */
    string_vector saved;       /* the copies of fetched profiles */
    string_vector unsaved;     /* why a copy could not be made */
};

void load_notes_deinit(struct load_notes *notes);

/* Each argument is a profile, a binary, a perf map, a folder, a URL, or "-" for standard input. On
 * failure the recording is as it was. */
MUST_CHECK struct error *load_arguments(struct recording *recording, const string_vector *arguments,
                                        const struct fetch_settings *settings,
                                        struct load_notes *notes);

/* Reads one profile from memory. On failure the recording is as it was. */
MUST_CHECK struct error *load_bytes(struct recording *recording, const char *name,
                                    struct slice bytes);
