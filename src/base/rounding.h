/* From exact amounts to 64-bit integers. */
#pragma once

#include <stdint.h>

/* The nearest integer whose negation fits too. */
int64_t round_saturated(long double number);

/* Divides a run of values, and carries what is left over to the next one, so that their sum stays
 * right. Set `divisor`, and zero the rest. */
struct rounder {
    long double divisor;
    long double carried;
};

int64_t rounder_next(struct rounder *rounder, int64_t value);
