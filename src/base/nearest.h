/* "Did you mean": the few words that are closest to a mistyped one. */
#pragma once

#include <stddef.h>

enum { NEAREST_COUNT = 3 };

/* Set `typed`, and zero the rest. It borrows every string. */
struct nearest {
    const char *typed;
    const char *words[NEAREST_COUNT];
    size_t distances[NEAREST_COUNT];
    size_t count;
};

/* Keeps `word` as a suggestion if `spelling` is among the closest to what was typed. `spelling` is
 * the word itself, or the part of it to compare. */
void nearest_offer(struct nearest *nearest, const char *word, const char *spelling);

/* "; did you mean a or b?", or "" if nothing came close. The caller frees it. */
char *nearest_suggestion(const struct nearest *nearest);
