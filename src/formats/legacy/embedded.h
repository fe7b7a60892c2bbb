/* The profiles that a symbolized file or a Java file wraps. Each reader takes a part of
 * reading->bytes, and a builder that may already hold names. */
#pragma once

#include "formats/legacy/stack_builder.h"

struct embedded_format {
    bool (*recognize)(struct slice bytes);
    struct error *(*read)(struct stack_builder *builder, struct slice bytes);
};

extern const struct embedded_format embedded_cpu;
extern const struct embedded_format embedded_heap;
extern const struct embedded_format embedded_jemalloc;
extern const struct embedded_format embedded_contention;

/* Reads a file that is such a profile and nothing else. */
static inline struct error *embedded_read_alone(const struct embedded_format *format,
                                                struct reading *reading)
{
    CLEANUP(stack_builder_deinit) struct stack_builder builder = {.reading = reading};
    return format->read(&builder, reading->bytes);
}
