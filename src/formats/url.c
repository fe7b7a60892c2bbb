#include "formats/url.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/file.h"
#include "base/gzip.h"
#include "base/memory.h"
#include "base/output_file.h"
#include "base/path.h"
#include "base/subprocess.h"
#include "profile/units.h"

enum { MOST_QUOTED_BYTES = 200 };

/* pprof's scheme for a server whose certificate is not to be checked. */
#define INSECURE_SCHEME "https+insecure://"

static bool has_scheme(const char *name)
{
    static const char *const schemes[] = {"http://", "https://", INSECURE_SCHEME, NULL};
    return slice_starts_with_any(slice_of(name), schemes);
}

/* "HOST:PORT", perhaps with a path or a query. Without a host, it is this machine. */
static bool is_address(const char *name)
{
    struct slice authority = {name, strcspn(name, "/?")};
    const char *colon = memrchr(authority.data, ':', authority.size);
    uint64_t port;
    if (!colon || !slice_to_decimal(slice_between(colon + 1, slice_end(authority)), &port) ||
        port == 0 || port > UINT16_MAX)
        return false;
    const char *allowed = name[0] == '[' ? "[]:." : ".-_";
    for (const char *at = name; at < colon; at++) {
        if (!isalnum((unsigned char)*at) && !strchr(allowed, *at))
            return false;
    }
    return true;
}

bool is_url(const char *name)
{
    return has_scheme(name) || (is_address(name) && access(name, F_OK) != 0);
}

/* The "@" that ends the credentials in what follows a URL's "://", or NULL. */
static const char *end_of_credentials(const char *text)
{
    size_t size = strcspn(text, "/?#");
    const char *at = memrchr(text, '@', size);
    if (at)
        return at;
    /* If the colon is followed by no port, then a password has a "/" that was not escaped. */
    const char *colon = memchr(text, ':', size);
    uint64_t port;
    bool is_password =
        colon && text[0] != '[' && !slice_to_decimal(slice_between(colon + 1, text + size), &port);
    return is_password ? strrchr(text, '@') : NULL;
}

char *name_without_password(const char *name)
{
    if (!has_scheme(name))
        return string_copy(name);
    const char *start = strstr(name, "://") + strlen("://");
    const char *end = end_of_credentials(start);
    if (!end)
        return string_copy(name);
    /* A user's name without a password is usually a token, and so the secret itself. */
    const char *colon = memchr(start, ':', (size_t)(end - start));
    const char *secret = colon && colon + 1 < end ? colon + 1 : start;
    return string_format("%.*s***%s", SLICE_PRINTF(slice_between(name, secret)), end);
}

/* The URL as curl needs it. As with `go tool pprof`, one without a path means Go's CPU profile. */
static char *complete(const char *url)
{
    const char *scheme =
        string_starts_with(url, "https") && has_scheme(url) ? "https://" : "http://";
    const char *start = has_scheme(url) ? strstr(url, "://") + strlen("://") : url;
    const char *credentials = end_of_credentials(start);
    const char *path = credentials ? credentials : start;
    path += strcspn(path, "/?");
    const char *query = path + (*path == '/');
    bool lacks_path = *query == '\0' || *query == '?';
    return string_format("%s%s%.*s%s%s", scheme, url[0] == ':' ? "localhost" : "",
                         SLICE_PRINTF(slice_between(start, path)),
                         lacks_path ? "/debug/pprof/profile" : "", lacks_path ? query : path);
}

/* A line of curl's configuration. An argument would show the password in the list of processes. */
static void add_setting(struct buffer *settings, const char *name, const char *value)
{
    if (!value || !value[0])
        return;
    buffer_format(settings, "%s = \"", name);
    for (; *value; value++) {
        if (strchr("\"\\\n", *value))
            buffer_add_byte(settings, '\\');
        buffer_add_byte(settings, (char)(*value == '\n' ? 'n' : *value));
    }
    buffer_add_text(settings, "\"\n");
}

static void write_settings(const char *url, const struct fetch_settings *settings,
                           struct buffer *out)
{
    AUTO_FREE char *whole = complete(url);
    add_setting(out, "url", whole);
    add_setting(out, "cert", settings->tls_cert);
    add_setting(out, "key", settings->tls_key);
    add_setting(out, "cacert", settings->tls_ca);
    if (settings->timeout)
        buffer_format(out, "max-time = %.3f\n",
                      (double)MAX(settings->timeout, NANOSECONDS_PER_MILLISECOND) /
                          NANOSECONDS_PER_SECOND);
    if (string_starts_with(url, INSECURE_SCHEME))
        buffer_add_text(out, "insecure\n");
}

struct error *url_fetch(const char *url, const struct fetch_settings *settings, struct buffer *body)
{
    /* --disable, which must come first, leaves out ~/.curlrc. That can change what curl writes. */
    const char *const arguments[] = {
        "curl",       "--disable", "--silent", "--show-error", "--fail-with-body",
        "--location", "--globoff", "--proto",  "=http,https",  "--config",
        "-",          NULL,
    };
    AUTO_BUFFER struct buffer input = {0};
    write_settings(url, settings, &input);
    struct error *error = subprocess_run(&(struct subprocess){
        .arguments = arguments, .package = "curl", .input = buffer_slice(&input), .output = body});
    struct slice answer = slice_trim(buffer_slice(body));
    struct slice first_line;
    if (error && slice_take_line(&answer, &first_line))
        return error_context(error, "the server said \"%.*s\"",
                             SLICE_PRINTF(slice_head(first_line, MOST_QUOTED_BYTES)));
    return error;
}

/* The last word of the URL's path, such as "heap". Nothing else of it goes into a file's name: it
 * may hold a secret. */
static char *kind_of_profile(const char *url)
{
    enum { LONGEST_KIND = 32 };
    AUTO_FREE char *whole = complete(url);
    whole[strcspn(whole, "?#")] = '\0';
    const char *word = path_base_name(whole);
    size_t size = strspn(word, "abcdefghijklmnopqrstuvwxyz_");
    return size && size <= LONGEST_KIND && !strchr(word, ':')
               ? slice_copy((struct slice){word, size})
               : string_copy("profile");
}

struct error *url_save_copy(const char *url, struct slice body, char **path)
{
    const char *chosen = getenv("PPROF_TMPDIR");
    if (!(chosen && chosen[0]) && !getenv("HOME"))
        return error_create(ERROR_FAILED, "neither PPROF_TMPDIR nor HOME is set");
    AUTO_FREE char *folder =
        chosen && chosen[0] ? string_copy(chosen) : path_expand_home("~/pprof");
    AUTO_FREE char *kind = kind_of_profile(url);
    TRY(path_create_directories(folder));
    for (unsigned number = 1;; number++) {
        AUTO_FREE char *name = string_format("%s/pexplore.%s.%03u%s", folder, kind, number,
                                             gzip_recognize(body) ? ".pb.gz" : "");
        CLEANUP(descriptor_close) int descriptor =
            open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
        if (descriptor < 0 && errno == EEXIST)
            continue;
        if (descriptor < 0)
            return error_from_errno(ERROR_FAILED, "%s", name);
        struct error *error = descriptor_write(descriptor, body);
        if (error)
            unlink(name);
        else
            *path = string_copy(name);
        return error_context(error, "%s", name);
    }
}
