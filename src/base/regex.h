/* PCRE2 expressions over bytes, with a limit on backtracking. */
#pragma once

#include <stdbool.h>

#include "base/error.h"

struct regex;

MUST_CHECK struct error *regex_compile(const char *expression, struct regex **regex);

/* Unanchored. A match that passes the limit counts as none, and so do all later ones. */
bool regex_matches(struct regex *regex, const char *text);

/* An error if any match so far has passed the limit. */
MUST_CHECK struct error *regex_check(const struct regex *regex);

/* In place of LIMIT_PATTERN_STEPS. */
void regex_limit_steps(struct regex *regex, unsigned steps);

void regex_destroy(struct regex *regex);

#define AUTO_REGEX CLEANUP(regex_destroy_at)
void regex_destroy_at(struct regex **regex);
