#pragma once

#include "render/renderer.h"

/* How many slots the text of a timeline has room for, beside its names and its values. */
size_t timeline_slots_for_width(size_t width);

void timeline_put_json(struct json *json, const struct report *report);
