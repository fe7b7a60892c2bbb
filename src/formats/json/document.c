#include "formats/json/document.h"

#include <math.h>

#define LARGEST_EXACT_DOUBLE 0x1p53

bool document_mentions(struct slice bytes, const char *first, const char *second)
{
    bytes = slice_trim_start(bytes);
    return slice_take_prefix(&bytes, "{") && slice_starts_with(slice_trim_start(bytes), "\"") &&
           slice_find(bytes, first) && slice_find(bytes, second);
}

struct error *document_parse(const struct reading *reading, json_t **root)
{
    json_error_t fault;
    *root = json_loadb(reading->bytes.data, reading->bytes.size,
                       JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL, &fault);
    if (*root)
        return NULL;
    struct error *error;
    if (json_error_code(&fault) == json_error_stack_overflow)
        error = error_create(ERROR_INPUT, "JSON is nested deeper than the limit of %d",
                             JSON_PARSER_MAX_DEPTH);
    else if (json_error_code(&fault) == json_error_premature_end_of_input)
        error = error_create(ERROR_INPUT, "the JSON ends early: the file was cut short");
    else
        error = error_create(ERROR_INPUT, "invalid JSON: %s", fault.text);
    return error_context(error, "line %d, column %d", fault.line, fault.column);
}

struct slice document_text(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return slice_of(text ? text : "");
}

bool document_integer(const json_t *value, int64_t *integer)
{
    double number = json_number_value(value);
    if (!json_is_number(value) || number != trunc(number) || fabs(number) > LARGEST_EXACT_DOUBLE)
        return false;
    *integer = (int64_t)number;
    return true;
}

uint32_t document_line(const json_t *object, const char *key, int first)
{
    int64_t line;
    if (!document_integer(json_object_get(object, key), &line) || line < first || line > INT32_MAX)
        return 0;
    return (uint32_t)(line - first + 1);
}
