#include "report/amounts.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

struct amounts amounts_of(const struct measure *measure, int64_t total, const char *shown_unit,
                          double divide_by)
{
    const struct unit *unit = unit_find(measure->unit);
    const struct unit *shown = unit_find(shown_unit);
    return (struct amounts){
        .unit = unit,
        .shown = unit && shown && unit->dimension == shown->dimension ? shown : NULL,
        .divisor = (double)measure->scale * divide_by,
        .total = total,
    };
}

static PRINTF_LIKE(1) struct amount_text formatted(const char *format, ...)
{
    struct amount_text result;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(result.text, sizeof result.text, format, arguments);
    va_end(arguments);
    return result;
}

static struct amount_text text_of_number(const struct amounts *amounts, double number)
{
    AUTO_BUFFER struct buffer text = {0};
    double amount = number / amounts->divisor * (amounts->unit ? (double)amounts->unit->size : 1);
    if (amounts->shown && amount != 0) {
        number_write(amount / (double)amounts->shown->size, &text);
        buffer_add_text(&text, amounts->shown->symbol);
    } else if (amounts->unit) {
        amount_write(amount, amounts->unit->dimension, &text);
    } else {
        number_write(amount, &text);
    }
    return formatted("%s", buffer_text(&text));
}

struct amount_text amount_text(const struct amounts *amounts, int64_t value)
{
    if (!amounts->unit && amounts->divisor == 1)
        return formatted("%" PRId64, value);
    return text_of_number(amounts, (double)value);
}

struct amount_text change_text(const struct amounts *amounts, int64_t value)
{
    return formatted("%s%s", value > 0 ? "+" : "", amount_text(amounts, value).text);
}

struct amount_text average_text(const struct amounts *amounts, int64_t value, int64_t count)
{
    return text_of_number(amounts, (double)value / (double)count);
}

struct amount_text duration_text(int64_t nanoseconds)
{
    return amount_text(&(struct amounts){.unit = unit_find("ns"), .divisor = 1}, nanoseconds);
}

double amount_share(const struct amounts *amounts, int64_t value)
{
    return amounts->total ? (double)value / (double)amounts->total : 0;
}

struct amount_text share_text(double share)
{
    double percent = fabs(share) * 100;
    if (percent >= 99.995 && percent < 100.005)
        return formatted("100%%");
    if (percent >= 0.1)
        return formatted("%.2f%%", percent);
    return percent == 0 || percent >= 0.001 ? formatted("%.2g%%", percent) : formatted("<0.001%%");
}

struct amount_text percent_text(const struct amounts *amounts, int64_t value)
{
    return share_text(amount_share(amounts, value));
}
