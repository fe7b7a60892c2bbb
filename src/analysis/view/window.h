/* A window of time as the user wrote it: 1s:2.5s, 500ms:, 10%:50%, or #3 in a series of dumps. */
#pragma once

#include "base/error.h"
#include "profile/interval.h"

enum bound_kind { BOUND_OPEN, BOUND_TIME, BOUND_PERCENT, BOUND_NUMBER };

struct window_bound {
    enum bound_kind kind;
    /* Nanoseconds from the first sample, billionths of the whole, or the dumps before this one. */
    int64_t amount;
};

struct window {
    const char *text; /* empty if no window is set */
    struct window_bound start;
    struct window_bound end;
};

/* Fails if the text is no window, or one that ends before it starts. It keeps the pointer. */
bool window_parse(const char *text, struct window *window);

static inline bool window_is_set(const struct window *window)
{
    return window->text && window->text[0];
}

static inline bool window_has(const struct window *window, enum bound_kind kind)
{
    return window->start.kind == kind || window->end.kind == kind;
}

/* The part of `whole` that the window takes, which may be empty. */
struct interval window_within(const struct window *window, struct interval whole);
