/* Prints notes, warnings and errors on standard error. Nothing else does. */
#pragma once

#include "base/error.h"

PRINTF_LIKE(1) void note(const char *format, ...);
PRINTF_LIKE(1) void warning(const char *format, ...);

/* Prints the error, unless it is only a closed pipe, and destroys it. */
void error_report(struct error *error);
