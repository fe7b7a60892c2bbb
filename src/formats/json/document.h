/* What the formats that are JSON share. */
#pragma once

#include <jansson.h>

#include "formats/format.h"

/* Whether `bytes` start an object and hold both pieces of text somewhere. */
bool document_mentions(struct slice bytes, const char *first, const char *second);

/* Parses reading->bytes. The caller releases `*root`. All numbers become reals. */
MUST_CHECK struct error *document_parse(const struct reading *reading, json_t **root);

/* The text of a member; empty unless it is a string. */
struct slice document_text(const json_t *object, const char *key);

/* Fails unless `value` is a whole number that a double holds exactly. */
bool document_integer(const json_t *value, int64_t *integer);

/* Reads a line or column number from the member `key`, which the file counts from `first`. The
 * result counts from 1, and is 0 if the member is absent or out of range. */
uint32_t document_line(const json_t *object, const char *key, int first);
