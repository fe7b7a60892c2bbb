/* Telling what a file is by its content. */
#pragma once

#include "formats/format.h"

/* All is zero for a file that is not known. */
struct recognition {
    const struct format *format;
    struct slice banner; /* the lines of a log that stand above the profile */
    const char *foreign; /* if there is no format: see describe_foreign_file */
    bool is_perf_map;
};

struct recognition recognize_file(struct slice bytes);
