#include "base/slice.h"

#include "base/memory.h"

bool slice_is_any_of(struct slice text, const char *const *words)
{
    while (*words && !slice_equals(text, *words))
        words++;
    return *words != NULL;
}

bool slice_starts_with_any(struct slice text, const char *const *prefixes)
{
    while (*prefixes && !slice_starts_with(text, *prefixes))
        prefixes++;
    return *prefixes != NULL;
}

const char *slice_find(struct slice text, const char *wanted)
{
    return text.size ? memmem(text.data, text.size, wanted, strlen(wanted)) : NULL;
}

bool slice_take_line(struct slice *text, struct slice *line)
{
    if (!slice_take_field(text, '\n', line))
        return false;
    slice_take_suffix(line, "\r");
    return true;
}

bool slice_take_word(struct slice *text, struct slice *word)
{
    struct slice rest = slice_trim_start(*text);
    size_t size = 0;
    while (size < rest.size && !is_blank(rest.data[size]))
        size++;
    if (size == 0)
        return false;
    *word = slice_head(rest, size);
    *text = slice_skip(rest, size);
    return true;
}

static inline unsigned digit_value(char byte)
{
    if (is_digit(byte))
        return (unsigned)(byte - '0');
    char lower = (char)(byte | ' ');
    return lower >= 'a' && lower <= 'f' ? (unsigned)(lower - 'a' + 10) : UINT8_MAX;
}

static inline bool take_digits(struct slice *text, unsigned base, uint64_t *value)
{
    uint64_t number = 0;
    size_t size = 0;
    for (unsigned digit; size < text->size && (digit = digit_value(text->data[size])) < base;
         size++) {
        if (__builtin_mul_overflow(number, base, &number) ||
            __builtin_add_overflow(number, digit, &number))
            return false;
    }
    if (size == 0)
        return false;
    *value = number;
    *text = slice_skip(*text, size);
    return true;
}

bool slice_take_decimal(struct slice *text, uint64_t *value)
{
    return take_digits(text, 10, value);
}

bool slice_take_hex(struct slice *text, uint64_t *value)
{
    struct slice digits = *text;
    slice_take_prefix(&digits, "0x");
    if (!take_digits(&digits, 16, value))
        return false;
    *text = digits;
    return true;
}

bool slice_to_decimal(struct slice text, uint64_t *value)
{
    return slice_take_decimal(&text, value) && text.size == 0;
}

bool slice_to_hex(struct slice text, uint64_t *value)
{
    return slice_take_hex(&text, value) && text.size == 0;
}

char *slice_copy(struct slice text)
{
    return check_allocation(strndup(text.size ? text.data : "", text.size));
}
