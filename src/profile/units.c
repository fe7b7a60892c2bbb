#include "profile/units.h"

#include <math.h>
#include <stdlib.h>
#include <strings.h>

#include "base/compiler.h"
#include "base/memory.h"

#define SECOND ((int64_t)NANOSECONDS_PER_SECOND)

/* Ascending within a dimension. */
static const struct unit units[] = {
    {DIMENSION_TIME, true, 1, "ns", "nanosecond", {NULL}},
    {DIMENSION_TIME, false, 10, "10ns", "10ns", {NULL}}, /* Xdebug's */
    {DIMENSION_TIME, true, 1000, "us", "microsecond", {"μs", "µs"}},
    {DIMENSION_TIME, true, 1000000, "ms", "millisecond", {NULL}},
    {DIMENSION_TIME, true, SECOND, "s", "second", {"sec"}},
    {DIMENSION_TIME, false, 60 * SECOND, "min", "minute", {"m"}},
    {DIMENSION_TIME, true, 3600 * SECOND, "hrs", "hour", {"h", "hr"}},
    {DIMENSION_MEMORY, true, 1, "B", "byte", {NULL}},
    {DIMENSION_MEMORY, true, INT64_C(1) << 10, "kB", "kilobyte", {"kbyte", "KiB"}},
    {DIMENSION_MEMORY, true, INT64_C(1) << 20, "MB", "megabyte", {"mbyte", "MiB"}},
    {DIMENSION_MEMORY, true, INT64_C(1) << 30, "GB", "gigabyte", {"gbyte", "GiB"}},
    {DIMENSION_MEMORY, true, INT64_C(1) << 40, "TB", "terabyte", {"tbyte", "TiB"}},
    {DIMENSION_MEMORY, true, INT64_C(1) << 50, "PB", "petabyte", {"pbyte", "PiB"}},
};

static bool is_word_or_plural(const char *text, const char *word)
{
    size_t size = word ? strlen(word) : 0;
    return size && strncasecmp(text, word, size) == 0 &&
           (!text[size] || (size > 2 && strcasecmp(text + size, "s") == 0));
}

const struct unit *unit_find(const char *text)
{
    for (const struct unit *unit = units; unit < units + ARRAY_LENGTH(units); unit++) {
        if (strcasecmp(text, unit->symbol) == 0 || is_word_or_plural(text, unit->name) ||
            is_word_or_plural(text, unit->aliases[0]) || is_word_or_plural(text, unit->aliases[1]))
            return unit;
    }
    return NULL;
}

const struct unit *unit_that_suits(enum dimension dimension, double amount)
{
    const struct unit *best = NULL;
    for (const struct unit *unit = units; unit < units + ARRAY_LENGTH(units); unit++) {
        if (unit->dimension == dimension && unit->is_automatic &&
            (!best || (double)unit->size <= fabs(amount)))
            best = unit;
    }
    return best;
}

void number_write(double number, struct buffer *text)
{
    buffer_format(text, "%.2f", number);
    struct slice written = buffer_slice(text);
    if (slice_take_suffix(&written, ".00"))
        buffer_resize(text, written.size);
}

void amount_write(double amount, enum dimension dimension, struct buffer *text)
{
    const struct unit *unit = unit_that_suits(dimension, amount);
    number_write(amount / (double)unit->size, text);
    buffer_add_text(text, amount == 0 ? "" : unit->symbol);
}

bool duration_parse(const char *text, int64_t *nanoseconds)
{
    enum { SEXAGESIMAL = 60 };
    AUTO_FREE char *copy = string_copy(text);
    /* `time` prints the decimal mark of the user's locale. */
    char *comma = strchr(copy, ',');
    if (comma)
        *comma = '.';
    double total = 0;
    for (char *at = copy; *at || at == copy;) {
        if (!is_digit(*at) && !(*at == '.' && is_digit(at[1])))
            return false;
        double number = strtod(at, &at);
        size_t size = strcspn(at, "0123456789.");
        AUTO_FREE char *suffix = slice_copy(slice_trim((struct slice){at, size}));
        at += size;
        const struct unit *unit = unit_find(suffix[0] && suffix[0] != ':' ? suffix : "s");
        if (!unit || unit->dimension != DIMENSION_TIME || (!suffix[0] && *at))
            return false;
        total += number * (double)unit->size;
        total *= suffix[0] == ':' ? SEXAGESIMAL : 1;
    }
    if (!(total < (double)INT64_MAX))
        return false;
    *nanoseconds = llround(total);
    return true;
}
