/* Memory for things that live and die together. Nothing in an arena ever moves.
 * A zeroed arena is empty and ready. */
#pragma once

#include <stddef.h>

#include "base/compiler.h"
#include "base/slice.h"

struct arena {
    struct arena_block *newest;
    size_t used;
};

/* Uninitialised, and aligned for any integer or pointer. */
NEVER_NULL void *arena_allocate(struct arena *arena, size_t size);

/* A copy of the bytes, followed by a NUL. */
NEVER_NULL char *arena_copy(struct arena *arena, struct slice bytes);

NEVER_NULL PRINTF_LIKE(2) char *arena_format(struct arena *arena, const char *format, ...);

/* Frees what was allocated at `start`, and all that was allocated after it. */
void arena_free_from(struct arena *arena, const void *start);

void arena_deinit(struct arena *arena);
