/* Profiles that are fetched over HTTP, with curl. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

/* A text is NULL or empty if it is not set. */
struct fetch_settings {
    int64_t timeout; /* nanoseconds; 0 for none */
    const char *tls_cert;
    const char *tls_key;
    const char *tls_ca;
};

/* Whether the name has a scheme that is fetched, or is HOST:PORT and no file. */
bool is_url(const char *name);

/* What to call a profile in reports and messages: a URL loses its password. The caller frees it. */
char *name_without_password(const char *name);

MUST_CHECK struct error *url_fetch(const char *url, const struct fetch_settings *settings,
                                   struct buffer *body);

/* Keeps a copy of what was fetched in a new file where pprof keeps its own, and gives its path. */
MUST_CHECK struct error *url_save_copy(const char *url, struct slice body, char **path);
