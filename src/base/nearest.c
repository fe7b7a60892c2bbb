#include "base/nearest.h"

#include <ctype.h>

#include "base/buffer.h"

enum { LONGEST_COMPARED = 64 };

static bool same_letter(char a, char b)
{
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/* The number of edits that turn `a` into `b`, ignoring case. Swapping two neighbours is one
 * edit. */
static size_t edit_distance(struct slice a, struct slice b)
{
    size_t rows[3][LONGEST_COMPARED + 1] = {0};
    for (size_t i = 0; i <= a.size; i++) {
        size_t *row = rows[i % 3];
        const size_t *above = rows[(i + 2) % 3];
        const size_t *two_above = rows[(i + 1) % 3];
        row[0] = i;
        for (size_t j = 1; j <= b.size; j++) {
            row[j] = row[j - 1] + 1;
            if (i == 0)
                continue;
            size_t replaced = above[j - 1] + !same_letter(a.data[i - 1], b.data[j - 1]);
            row[j] = MIN(row[j], MIN(above[j] + 1, replaced));
            if (i > 1 && j > 1 && same_letter(a.data[i - 1], b.data[j - 2]) &&
                same_letter(a.data[i - 2], b.data[j - 1]))
                row[j] = MIN(row[j], two_above[j - 2] + 1);
        }
    }
    return rows[a.size % 3][b.size];
}

void nearest_offer(struct nearest *nearest, const char *word, const char *spelling)
{
    struct slice typed = slice_head(slice_of(nearest->typed), LONGEST_COMPARED);
    struct slice offered = slice_head(slice_of(spelling), LONGEST_COMPARED);
    size_t tolerance = typed.size / 4 + 1;
    size_t distance = typed.size > 2 && strcasestr(spelling, nearest->typed) ? tolerance : SIZE_MAX;
    if (MAX(typed.size, offered.size) - MIN(typed.size, offered.size) <= tolerance) {
        size_t edits = edit_distance(typed, offered);
        distance = MIN(distance, edits);
    }
    if (distance > tolerance || distance >= typed.size)
        return;
    for (size_t i = 0; i < nearest->count; i++) {
        if (strings_equal(nearest->words[i], word))
            return;
    }

    size_t place = nearest->count;
    nearest->count = MIN(nearest->count + 1, NEAREST_COUNT);
    for (; place > 0 && nearest->distances[place - 1] > distance; place--) {
        if (place < NEAREST_COUNT) {
            nearest->words[place] = nearest->words[place - 1];
            nearest->distances[place] = nearest->distances[place - 1];
        }
    }
    if (place < NEAREST_COUNT) {
        nearest->words[place] = word;
        nearest->distances[place] = distance;
    }
}

char *nearest_suggestion(const struct nearest *nearest)
{
    struct buffer text = {0};
    for (size_t i = 0; i < nearest->count; i++) {
        bool is_last = i + 1 == nearest->count;
        const char *lead = i == 0 ? "; did you mean " : is_last ? " or " : ", ";
        buffer_format(&text, "%s%s%s", lead, nearest->words[i], is_last ? "?" : "");
    }
    return buffer_release(&text);
}
