#include "base/error.h"

#include <errno.h>
#include <string.h>

#include "base/memory.h"

static struct error *error_with_message(enum error_kind kind, char *message)
{
    struct error *error = NEW(struct error);
    error->kind = kind;
    error->message = message;
    return error;
}

struct error *error_create(enum error_kind kind, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *message = string_vformat(format, arguments);
    va_end(arguments);
    return error_with_message(kind, message);
}

struct error *error_from_errno(enum error_kind kind, const char *format, ...)
{
    int cause = errno;
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *subject = string_vformat(format, arguments);
    va_end(arguments);
    return error_with_message(cause == EPIPE ? ERROR_CLOSED_PIPE : kind,
                              string_format("%s: %s", subject, strerror(cause)));
}

struct error *error_context(struct error *error, const char *format, ...)
{
    if (!error)
        return NULL;
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *context = string_vformat(format, arguments);
    va_end(arguments);
    AUTO_FREE char *cause = error->message;
    error->message = string_format("%s: %s", context, cause);
    return error;
}

struct error *error_as(enum error_kind kind, struct error *error)
{
    if (error && error->kind != ERROR_INTERRUPTED)
        error->kind = kind;
    return error;
}

struct error *error_first(struct error *first, struct error *second)
{
    if (!first)
        return second;
    error_destroy(second);
    return first;
}

void error_destroy(struct error *error)
{
    if (error)
        free(error->message);
    free(error);
}
