/* Making a name fit where there is little room. */
#pragma once

#include "base/buffer.h"

#define ELIDED_ARGUMENTS "<...>"
enum { DEEPEST_ELISION = 4 };

/* Adds the name, with ELIDED_ARGUMENTS for the template arguments that are nested `depth` deep. */
void name_elide(const char *name, size_t depth, struct buffer *out);

/* Without the packages of Java and the import paths of Go. The caller frees it. */
char *name_without_packages(const char *name);
