/* Work in two stages: items are prepared side by side, and then consumed one by one, in order. */
#pragma once

#include <stddef.h>

#include "base/error.h"

enum { PIPELINE_WINDOW = 8 };

/* At most PIPELINE_WINDOW items are in progress at once, so the callbacks can keep each item's data
 * in an array, at `index % PIPELINE_WINDOW`. */
struct pipeline {
    size_t count;
    void (*prepare)(void *context, size_t index);
    struct error *(*consume)(void *context, size_t index);
    void *context;
};

/* Stops at the first item that cannot be consumed. Later ones may have been prepared. */
MUST_CHECK struct error *pipeline_run(const struct pipeline *pipeline);
