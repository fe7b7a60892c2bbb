/* Finding the ends of brackets in the names of functions, where `operator<` opens nothing. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

bool is_identifier_byte(char byte);

/* If the word `operator` starts at `at`, within `text`: the end of it and of its symbol, if it has
 * one, such as `<<` or `()`. Otherwise NULL. */
const char *operator_end(const char *text, const char *at);

/* The position just after the bracket that closes the (, [, { or < at `opener`, within `text`; NULL
 * if none does. It gives up past LIMIT_BRACKET_NESTING, so calling it for every opening bracket of
 * a name takes linear time. */
const char *bracket_end(const char *text, const char *opener);
