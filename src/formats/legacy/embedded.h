/* The profiles that a symbolized file or a Java file wraps. Each reader takes a part of
 * reading->bytes, and a stack reader that may already hold names. */
#pragma once

#include "formats/legacy/stack_reader.h"

struct embedded_format {
    bool (*recognize)(struct slice bytes);
    struct error *(*read)(struct stack_reader *stacks, struct slice bytes);
};

extern const struct embedded_format embedded_cpu;
extern const struct embedded_format embedded_heap;
extern const struct embedded_format embedded_jemalloc;
extern const struct embedded_format embedded_contention;

/* Reads a file that is such a profile and nothing else. */
static inline struct error *embedded_read_alone(const struct embedded_format *format,
                                                struct reading *reading)
{
    CLEANUP(stack_reader_deinit) struct stack_reader stacks = {.reading = reading};
    return format->read(&stacks, reading->bytes);
}
