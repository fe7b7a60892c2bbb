/* The units that convert into one another: those of time, and those of memory. */
#pragma once

#include <stdint.h>

#include "base/buffer.h"

enum {
    NANOSECONDS_PER_MICROSECOND = 1000,
    NANOSECONDS_PER_MILLISECOND = 1000000,
    NANOSECONDS_PER_SECOND = 1000000000,
};

enum dimension { DIMENSION_TIME, DIMENSION_MEMORY };

struct unit {
    enum dimension dimension;
    bool is_automatic; /* may be chosen for display */
    int64_t size;      /* in nanoseconds or bytes */
    const char *symbol;
    const char *name;
    const char *aliases[2];
};

/* By symbol, name or plural, in any case. NULL for any other, such as "count". */
const struct unit *unit_find(const char *text);

/* The largest unit of the dimension of which `amount` (nanoseconds or bytes) is at least one. */
const struct unit *unit_that_suits(enum dimension dimension, double amount);

/* Appends a number with two decimals, or none if both are zero, as pprof does. */
void number_write(double number, struct buffer *text);

/* Appends nanoseconds or bytes in the unit that suits them: "1.50MB". */
void amount_write(double amount, enum dimension dimension, struct buffer *text);

/* Parses a duration such as "11m45.497s", "2.5s", "705.5" (seconds) or "1:02.5". */
bool duration_parse(const char *text, int64_t *nanoseconds);
