/* Files that people take for profiles, and that are not read. Each is named for what it is. */
#pragma once

#include "base/slice.h"

/* What the file is, and what to do with it, as in "a zip archive. Unpack it..."; or NULL. */
const char *describe_foreign_file(struct slice bytes);
