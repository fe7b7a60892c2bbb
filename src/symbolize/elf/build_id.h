/* Build ids, as lower-case hexadecimal text. */
#pragma once

#include "base/slice.h"
#include "base/vector.h"

/* The caller frees the result. */
char *build_id_of_bytes(struct slice bytes);

/* Whether a recorded id is the file's: perf pads a short one with zeros, and cuts a long one.
 * An empty id matches nothing. */
bool build_ids_match(const char *recorded, const char *actual);

/* Adds the recorded id, and each shorter one that perf may have padded with zeros to make it. Adds
 * nothing unless the id is hexadecimal, because the results become parts of paths. */
void build_id_spellings(const char *recorded, string_vector *spellings);
