/* Writing files whole or not at all. */
#pragma once

#include "base/error.h"
#include "base/slice.h"

MUST_CHECK struct error *descriptor_write(int descriptor, struct slice bytes);

/* Writes beside `path` and renames, keeping the permissions of a file that was there and following
 * a symbolic link. A device or a pipe, which cannot be replaced, is written to directly. */
MUST_CHECK struct error *file_replace(const char *path, struct slice bytes);

/* Adds to the end of `path`; a failure takes the added part away again. */
MUST_CHECK struct error *file_append(const char *path, struct slice bytes);
