/* Values and percentages as people read them. */
#pragma once

#include "analysis/view/measure.h"
#include "profile/units.h"
#include "render/table.h"

/* A short text, returned by value so that several can be arguments of one call. */
struct amount_text {
    char text[48];
};

struct amounts {
    const struct unit *unit;  /* of the values; NULL if they are plain numbers */
    const struct unit *shown; /* the one to show them all in; NULL for what suits each */
    double divisor;           /* a value over this is in `unit` */
    int64_t total;            /* what percentages are of */
};

/* `shown_unit` is ignored if it does not measure the same thing. */
struct amounts amounts_of(const struct measure *measure, int64_t total, const char *shown_unit,
                          double divide_by);

struct amount_text amount_text(const struct amounts *amounts, int64_t value);

/* With a plus sign if it is positive. */
struct amount_text change_text(const struct amounts *amounts, int64_t value);

/* The value for each of `count`. */
struct amount_text average_text(const struct amounts *amounts, int64_t value, int64_t count);

struct amount_text duration_text(int64_t nanoseconds);

/* The value's share of the total, which is 0 where there is no total. */
double amount_share(const struct amounts *amounts, int64_t value);
struct amount_text percent_text(const struct amounts *amounts, int64_t value);
struct amount_text share_text(double share);

/* Two cells: the value, and its percentage. */
void table_add_amount(struct table *table, const struct amounts *amounts, enum style style,
                      int64_t value);
