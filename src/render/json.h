/* Reports as JSON, through jansson. A put_* adds a member to an object. */
#pragma once

#include <jansson.h>

#include "analysis/graph/graph.h"
#include "render/amounts.h"

/* A string, whatever bytes the text holds. */
json_t *json_text(const char *text);

/* Null if `text` is NULL. */
void put_text(json_t *object, const char *key, const char *text);
void put_integer(json_t *object, const char *key, int64_t value);
void put_boolean(json_t *object, const char *key, bool value);

/* Null unless it `is_known`. */
void put_integer_if(json_t *object, const char *key, bool is_known, int64_t value);

/* In the profile's own unit: an integer wherever it is one. */
void put_amount(json_t *object, const char *key, const struct amounts *amounts, int64_t value);

/* These return what they added, which its parent owns. */
json_t *put_array(json_t *object, const char *key);
json_t *put_object(json_t *object, const char *key);
json_t *append_object(json_t *array);

/* The names of a node, and its module, file and line as far as it has them. */
void put_node(json_t *object, const struct view *view, const struct node *node);

/* Its key, and its text or its number and unit. */
void put_label(json_t *object, const struct recording *recording, const struct label *label);

/* As hexadecimal text, since a runtime address may not fit a JSON integer. */
void put_address(json_t *object, const char *key, uint64_t address);

/* put_node, and flat, cum and calls. */
void put_vertex(json_t *object, const struct graph *graph, uint32_t index,
                const struct amounts *amounts);

/* An object with the member "command". */
json_t *json_report(const char *command);

/* Writes the report on one line. */
void output_json(struct output *output, const json_t *report);
