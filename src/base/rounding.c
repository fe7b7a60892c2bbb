#include "base/rounding.h"

#include <math.h>

int64_t round_saturated(long double number)
{
    if (fabsl(number) < (long double)INT64_MAX)
        return llroundl(number);
    return number < 0 ? -INT64_MAX : INT64_MAX;
}

int64_t rounder_next(struct rounder *rounder, int64_t value)
{
    if (rounder->divisor == 1)
        return value;
    long double exact = (long double)value / rounder->divisor + rounder->carried;
    int64_t rounded = round_saturated(exact);
    rounder->carried = exact - (long double)rounded;
    return rounded;
}
