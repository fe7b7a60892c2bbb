#include "base/memory.h"

#include <malloc.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { EXIT_OUT_OF_MEMORY = 2 };

void *check_allocation(void *block)
{
    if (!block) {
        fputs("pexplore: out of memory\n", stderr);
        _exit(EXIT_OUT_OF_MEMORY);
    }
    return block;
}

static size_t array_bytes(size_t count, size_t size)
{
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes))
        check_allocation(NULL);
    return MAX(bytes, 1);
}

/* With pages of 4 KiB, the page faults of a large block take longer than filling it does. */
static void *prefer_huge_pages(void *block, size_t bytes)
{
    if (bytes >= (size_t)2 * HUGE_PAGE_BYTES) {
        size_t into_page = (uintptr_t)block % (size_t)sysconf(_SC_PAGESIZE);
        madvise((char *)block - into_page, bytes + into_page, MADV_HUGEPAGE);
    }
    return block;
}

/* Makes glibc keep most data in one heap, where freed memory is reused without new page faults. The
 * heap is put on huge pages, except for its start, which is all that a small profile needs. */
void memory_set_up(void)
{
    enum { HEAP_STEP_BYTES = 256 << 20, LARGEST_HEAP_BLOCK = 8 << 20 };
    mallopt(M_ARENA_MAX, 1);
    mallopt(M_MMAP_THRESHOLD, LARGEST_HEAP_BLOCK);
    mallopt(M_TOP_PAD, HEAP_STEP_BYTES);
    char *start = sbrk(0);
    void *volatile makes_heap_grow = malloc(HUGE_PAGE_BYTES);
    free(makes_heap_grow);
    ptrdiff_t size = (char *)sbrk(0) - start;
    if (size > HUGE_PAGE_BYTES)
        prefer_huge_pages(start + HUGE_PAGE_BYTES, (size_t)size - HUGE_PAGE_BYTES);
}

void *allocate(size_t count, size_t size)
{
    return reallocate(NULL, count, size);
}

void *allocate_if_possible(size_t bytes)
{
    void *block = malloc(bytes);
    return block ? prefer_huge_pages(block, bytes) : NULL;
}

void *allocate_zeroed(size_t count, size_t size)
{
    size_t bytes = array_bytes(count, size);
    return prefer_huge_pages(check_allocation(calloc(1, bytes)), bytes);
}

void *reallocate(void *block, size_t count, size_t size)
{
    size_t bytes = array_bytes(count, size);
    return prefer_huge_pages(check_allocation(realloc(block, bytes)), bytes);
}

char *string_copy(const char *text)
{
    return check_allocation(strdup(text));
}

char *string_vformat(const char *format, va_list arguments)
{
    char *text;
    return check_allocation(vasprintf(&text, format, arguments) < 0 ? NULL : text);
}

char *string_format(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = string_vformat(format, arguments);
    va_end(arguments);
    return text;
}

void free_pointer_at(void *address_of_pointer)
{
    void *block;
    memcpy(&block, address_of_pointer, sizeof block);
    free(block);
}
