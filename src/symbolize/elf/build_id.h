/* Build ids, as lower-case hexadecimal text. */
#pragma once

#include "base/slice.h"
#include "base/vector.h"

/* The caller frees the result. */
char *build_id_of_bytes(struct slice bytes);

/* Whether a recorded id is the file's: perf pads a short one with zeros, and cuts a long one.
 * An empty id matches nothing. */
bool build_ids_match(const char *recorded, const char *actual);

/* Adds each id that a recorded one may stand for. It adds none that is unsafe in a path. */
void build_id_spellings(const char *recorded, string_vector *spellings);
