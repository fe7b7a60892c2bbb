/* Writing files whole or not at all. */
#pragma once

#include <sys/types.h>

#include "base/error.h"
#include "base/slice.h"

/* A zeroed one is closed. */
struct output_file {
    int descriptor;
    char *path;
    char *draft;    /* the file beside `path` that will replace it; NULL when writing in place */
    off_t old_size; /* when writing in place: what to cut it back to, or -1 */
};

/* Replacing keeps the permissions of a file that was there, and follows a symbolic link.
 * A device or a pipe, which cannot be replaced, is written to directly. */
MUST_CHECK struct error *output_file_open(struct output_file *file, const char *path, bool appends);

/* Makes what was written count. */
MUST_CHECK struct error *output_file_commit(struct output_file *file);

/* Undoes whatever was not committed. */
void output_file_deinit(struct output_file *file);

/* All three steps at once. */
MUST_CHECK struct error *file_replace(const char *path, struct slice bytes);

MUST_CHECK struct error *descriptor_write(int descriptor, struct slice bytes);
