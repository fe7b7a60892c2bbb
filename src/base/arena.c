#include "base/arena.h"

#include <stdint.h>
#include <string.h>

#include "base/memory.h"

enum { SMALLEST_BLOCK = 4 << 10, LARGEST_BLOCK = 16 << 20, ALIGNMENT = sizeof(uint64_t) };

struct arena_block {
    struct arena_block *older;
    size_t size;
    _Alignas(ALIGNMENT) char bytes[];
};

static void add_block(struct arena *arena, size_t needed)
{
    size_t usual = arena->newest ? MIN(arena->newest->size * 4, LARGEST_BLOCK) : SMALLEST_BLOCK;
    size_t size = MAX(usual, needed);
    struct arena_block *block = allocate(1, sizeof *block + size);
    block->older = arena->newest;
    block->size = size;
    *arena = (struct arena){.newest = block};
}

void *arena_allocate(struct arena *arena, size_t size)
{
    size = (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    if (!arena->newest || size > arena->newest->size - arena->used)
        add_block(arena, size);
    void *start = arena->newest->bytes + arena->used;
    arena->used += size;
    return start;
}

char *arena_copy(struct arena *arena, struct slice bytes)
{
    char *copy = arena_allocate(arena, bytes.size + 1);
    if (bytes.size)
        memcpy(copy, bytes.data, bytes.size);
    copy[bytes.size] = '\0';
    return copy;
}

char *arena_format(struct arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *text = string_vformat(format, arguments);
    va_end(arguments);
    return arena_copy(arena, slice_of(text));
}

static void free_newest_block(struct arena *arena)
{
    struct arena_block *block = arena->newest;
    arena->newest = block->older;
    free(block);
}

void arena_free_from(struct arena *arena, const void *start)
{
    while ((uintptr_t)start - (uintptr_t)arena->newest->bytes >= arena->newest->size)
        free_newest_block(arena);
    arena->used = (size_t)((const char *)start - arena->newest->bytes);
}

void arena_deinit(struct arena *arena)
{
    while (arena->newest)
        free_newest_block(arena);
    arena->used = 0;
}
