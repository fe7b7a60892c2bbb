/* From exact amounts to 64-bit integers. */
#pragma once

#include <stdint.h>

/* The nearest integer, clamped to the range from -INT64_MAX to INT64_MAX. */
int64_t round_saturated(long double number);

/* Divides and rounds a series of values. Each rounding error is carried to the next value, so that
 * the sum stays right. Set `divisor`, and zero the rest. */
struct rounder {
    long double divisor;
    long double carried;
};

int64_t rounder_next(struct rounder *rounder, int64_t value);
