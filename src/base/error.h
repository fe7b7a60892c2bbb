/* A function that can fail returns an error, or NULL for success. Callers add context on the way
 * up, and the shell prints and destroys it. */
#pragma once

#include "base/compiler.h"

enum error_kind {
    ERROR_FAILED,      /* a command or a threshold failed */
    ERROR_USAGE,       /* the command line is wrong */
    ERROR_INPUT,       /* an input cannot be read */
    ERROR_INTERRUPTED, /* Ctrl-C */
    ERROR_CLOSED_PIPE, /* nobody reads the output any more */
};

struct error {
    enum error_kind kind;
    char *message;
};

MUST_CHECK NEVER_NULL PRINTF_LIKE(2) struct error *error_create(enum error_kind kind,
                                                                const char *format, ...);

/* Like error_create, followed by the description of errno. */
MUST_CHECK NEVER_NULL PRINTF_LIKE(2) struct error *error_from_errno(enum error_kind kind,
                                                                    const char *format, ...);

/* Puts "context: " before the message. Passes NULL through. */
MUST_CHECK PRINTF_LIKE(2) struct error *error_context(struct error *error, const char *format, ...);

/* Changes the error's kind, unless that is ERROR_INTERRUPTED. Passes NULL through. */
MUST_CHECK struct error *error_as(enum error_kind kind, struct error *error);

/* The first of two results that is an error. The other is destroyed. */
MUST_CHECK struct error *error_first(struct error *first, struct error *second);

void error_destroy(struct error *error);

#define TRY(call)                                                                                  \
    do {                                                                                           \
        struct error *try_error = (call);                                                          \
        if (UNLIKELY(try_error))                                                                   \
            return try_error;                                                                      \
    } while (0)
