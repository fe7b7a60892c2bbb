/* Divisors of whole numbers. */
#pragma once

#include <stdint.h>

/* Neither may be negative. Everything divides 0, so that is the start for a list of numbers. */
static inline int64_t greatest_common_divisor(int64_t a, int64_t b)
{
    while (b) {
        int64_t remainder = a % b;
        a = b;
        b = remainder;
    }
    return a;
}
