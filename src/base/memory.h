/* Allocation that does not fail: when memory runs out, the process says so and exits with 2.
 * Readers check counts against the size of their input first, so only real work gets there. */
#pragma once

#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>

#include "base/compiler.h"

/* Tunes the C library's allocator for few, large tables. To be called first thing. */
void memory_set_up(void);

NEVER_NULL void *allocate(size_t count, size_t size);
NEVER_NULL void *allocate_zeroed(size_t count, size_t size);
NEVER_NULL void *reallocate(void *block, size_t count, size_t size);
NEVER_NULL char *string_copy(const char *text);
NEVER_NULL PRINTF_LIKE(1) char *string_format(const char *format, ...);
NEVER_NULL VPRINTF_LIKE(1) char *string_vformat(const char *format, va_list arguments);

/* Like malloc, gives NULL if memory is short. For a size that a damaged file may overstate. */
void *allocate_if_possible(size_t bytes);

/* Returns `block`, or exits if it is NULL. For a library's result, where NULL can only mean that
 * memory ran out. */
NEVER_NULL void *check_allocation(void *block);

/* A zeroed object, or array of them, that the caller frees. */
#define NEW(type) ((type *)allocate_zeroed(1, sizeof(type)))
#define NEW_ARRAY(type, count) ((type *)allocate_zeroed(count, sizeof(type)))

/* Frees a pointer variable when it leaves its scope. */
#define AUTO_FREE CLEANUP(free_pointer_at)
void free_pointer_at(void *address_of_pointer);
