/* PCRE2 expressions over bytes, with a limit on backtracking. */
#pragma once

#include <stdbool.h>

#include "base/error.h"
#include "base/slice.h"

struct regex;

MUST_CHECK struct error *regex_compile(const char *expression, struct regex **regex);

/* Whether the expression matches anywhere in the text. An attempt that exceeds the limit gives
 * false, and so does every later call: see regex_check. */
bool regex_matches(struct regex *regex, const char *text);

/* Like regex_matches, and sets `*match` to the part that matched. */
bool regex_find(struct regex *regex, struct slice text, struct slice *match);

/* An error if any match so far has exceeded the limit, or if an interrupt is pending. */
MUST_CHECK struct error *regex_check(const struct regex *regex);

/* Sets the limit on backtracking, which is LIMIT_PATTERN_STEPS at first. */
void regex_limit_steps(struct regex *regex, unsigned steps);

void regex_destroy(struct regex *regex);

#define AUTO_REGEX CLEANUP(regex_destroy_at)
void regex_destroy_at(struct regex **regex);
