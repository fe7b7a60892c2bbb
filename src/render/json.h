/* A streaming JSON writer. Each function that takes a `key` adds a member to the object that is
 * open, or with a NULL key, an element to the array that is open. Keys are the program's own words,
 * and are not escaped. */
#pragma once

#include <stdint.h>

#include "render/output.h"

/* Set `output`, and zero the rest. The output's width and colours have no effect on JSON. */
struct json {
    struct output *output;
    bool needs_comma;
};

void json_begin_object(struct json *json, const char *key);
void json_end_object(struct json *json);
void json_begin_array(struct json *json, const char *key);
void json_end_array(struct json *json);

void json_put_null(struct json *json, const char *key);
void json_put_boolean(struct json *json, const char *key, bool value);
void json_put_integer(struct json *json, const char *key, int64_t value);

/* Writes `value` if `is_known`, and otherwise null. */
void json_put_integer_if(struct json *json, const char *key, bool is_known, int64_t value);

/* Null if it is infinite or not a number, which JSON cannot express. */
void json_put_real(struct json *json, const char *key, double value);

/* A string, whatever bytes it holds. */
void json_put_slice(struct json *json, const char *key, struct slice text);

/* The same, or null if `text` is NULL. */
void json_put_text(struct json *json, const char *key, const char *text);
