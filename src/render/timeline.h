#pragma once

#include "render/renderer.h"

/* How many slots the text of a timeline has room for, beside its names and its values. */
size_t timeline_slots_for_width(size_t width);

/* The character for one slot. Any value above zero is seen. */
const char *timeline_bar(int64_t value, int64_t full, bool has_unicode);

/* Fills an empty line with the labels of the axis, as far as they fit `width` columns. */
struct timeline_report;
void timeline_add_ticks(struct buffer *line, const struct timeline_report *timeline, size_t width);

void timeline_put_json(struct json *json, const struct report *report);
