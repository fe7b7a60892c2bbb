#include "formats/source.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>
#include <unistr.h>

#include "base/byte_reader.h"
#include "base/decompress.h"
#include "base/memory.h"
#include "base/spool.h"
#include "base/subprocess.h"

enum { MOST_COMPRESSED_LAYERS = 4, MOST_QUOTED_BYTES = 200 };

bool source_is_url(const char *name)
{
    return string_starts_with(name, "http://") || string_starts_with(name, "https://");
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

char *source_display_name(const char *name)
{
    if (!source_is_url(name))
        return string_copy(strings_equal(name, "-") ? "standard input" : name);
    const char *start = strstr(name, "://") + strlen("://");
    const char *end = end_of_credentials(start);
    if (!end)
        return string_copy(name);
    /* A user's name without a password is usually a token, and so the secret itself. */
    const char *colon = memchr(start, ':', (size_t)(end - start));
    const char *secret = colon && colon + 1 < end ? colon + 1 : start;
    return string_format("%.*s***%s", SLICE_PRINTF(slice_between(name, secret)), end);
}

/* A line of curl's configuration. An argument would show the password in the list of processes. */
static void add_url_setting(struct buffer *settings, const char *url)
{
    buffer_add_text(settings, "url = \"");
    for (; *url; url++) {
        if (strchr("\"\\\n", *url))
            buffer_add_byte(settings, '\\');
        buffer_add_byte(settings, (char)(*url == '\n' ? 'n' : *url));
    }
    buffer_add_text(settings, "\"\n");
}

static struct error *download(struct source *source)
{
    /* --disable, which must come first, leaves out ~/.curlrc. That can change what curl writes. */
    const char *const arguments[] = {
        "curl",       "--disable", "--silent", "--show-error", "--fail-with-body",
        "--location", "--globoff", "--proto",  "=http,https",  "--config",
        "-",          NULL,
    };
    AUTO_BUFFER struct buffer settings = {0};
    add_url_setting(&settings, source->name);
    AUTO_BUFFER struct buffer body = {0};
    struct error *error = subprocess_run(&(struct subprocess){.arguments = arguments,
                                                              .package = "curl",
                                                              .input = buffer_slice(&settings),
                                                              .output = &body});
    struct slice answer = slice_trim(buffer_slice(&body));
    struct slice first_line;
    if (error && slice_take_line(&answer, &first_line))
        return error_context(error, "the server said \"%.*s\"",
                             SLICE_PRINTF(slice_head(first_line, MOST_QUOTED_BYTES)));
    source->contents = contents_from_buffer(&body);
    return error;
}

static struct progress start_progress(const struct source *source, const char *activity)
{
    return source->shows_progress ? progress_start(activity) : (struct progress){0};
}

static struct error *read_file(struct source *source)
{
    /* Unlike a path inside a profile, one that the user names may be a pipe, as from <(command). A
     * blocking open of a FIFO would wait for a writer, and Ctrl-C could not interrupt that on a
     * worker thread. With O_NONBLOCK the wait happens in spool_read_all, which it can interrupt. */
    CLEANUP(descriptor_close)
    int descriptor = strings_equal(source->name, "-")
                         ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                         : open(source->name, O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
    if (descriptor < 0 || fstat(descriptor, &source->status) != 0)
        return error_from_errno(
            ERROR_INPUT, "cannot open%s",
            strstr(source->name, "/debug/pprof") ? " (a URL starts with http://)" : "");
    if (S_ISCHR(source->status.st_mode) || S_ISBLK(source->status.st_mode))
        return error_create(ERROR_INPUT, "is a device, not a profile");
    if (!S_ISREG(source->status.st_mode)) {
        CLEANUP(progress_finish) struct progress progress = start_progress(source, "Receiving");
        return spool_read_all(descriptor, &progress, &source->contents);
    }
    TRY(contents_read(descriptor, &source->contents));
    contents_watch(&source->contents, source->name);
    return NULL;
}

static void replace_contents(struct source *source, struct contents replacement)
{
    contents_deinit(&source->contents);
    source->contents = replacement;
    source->bytes = source->contents.bytes;
}

/* Converts UTF-16 to UTF-8. It avoids iconv, whose UTF-16 support is in a gconv module that a
 * container may lack. */
static struct error *decode_utf16(struct source *source)
{
    enum { INVALID = -1, INCOMPLETE = -2, LONGEST_UTF8 = 4 };
    struct byte_reader reader =
        byte_reader_of(source->bytes, slice_starts_with(source->bytes, "\xfe\xff"));
    size_t count = source->bytes.size / sizeof(uint16_t);
    AUTO_FREE uint16_t *words = NEW_ARRAY(uint16_t, count);
    for (size_t i = 0; i < count; i++)
        words[i] = read_u16(&reader);
    source->is_cut |= bytes_left(&reader).size != 0;

    AUTO_BUFFER struct buffer text = {0};
    for (size_t i = 1; i < count;) { /* The first word is the byte order mark. */
        ucs4_t code;
        int used = u16_mbtoucr(&code, words + i, count - i);
        if (used == INVALID)
            return error_create(ERROR_INPUT, "at byte %zu: invalid UTF-16", i * sizeof *words);
        if (used == INCOMPLETE) {
            source->is_cut = true;
            break;
        }
        uint8_t bytes[LONGEST_UTF8];
        int size = u8_uctomb(bytes, code, sizeof bytes);
        buffer_add(&text, (struct slice){(const char *)bytes, (size_t)size});
        i += (size_t)used;
    }
    replace_contents(source, contents_from_buffer(&text));
    return NULL;
}

/* Text whose lines end in a lone CR would otherwise read as one long line. */
static void convert_lone_returns(struct source *source)
{
    enum { HEAD_BYTES = 1 << 18 };
    struct slice text = source->bytes;
    struct slice head = slice_head(text, HEAD_BYTES);
    if (slice_find(head, "\n") || !slice_find(head, "\r") || memchr(head.data, '\0', head.size))
        return;
    AUTO_BUFFER struct buffer lines = {0};
    for (size_t i = 0; i < text.size; i++)
        buffer_add_byte(&lines, (char)(text.data[i] == '\r' ? '\n' : text.data[i]));
    replace_contents(source, contents_from_buffer(&lines));
}

struct error *source_unpack(struct source *source)
{
    source->bytes = source->contents.bytes;
    size_t stored_size = source->bytes.size;
    for (int layers = 0; layers < MOST_COMPRESSED_LAYERS && is_compressed(source->bytes);
         layers++) {
        CLEANUP(progress_finish) struct progress progress = start_progress(source, "Unpacking");
        struct decompression job = {&source->contents, stored_size, &progress};
        TRY(decompress(&job));
        source->is_cut |= !job.is_whole;
        source->is_unpacked = true;
        replace_contents(source, job.inflated);
    }
    if (slice_starts_with(source->bytes, "\xff\xfe") ||
        slice_starts_with(source->bytes, "\xfe\xff"))
        TRY(decode_utf16(source));
    slice_take_prefix(&source->bytes, UTF8_BYTE_ORDER_MARK);
    convert_lone_returns(source);
    return NULL;
}

void source_fetch(struct source *source)
{
    source->error = source_is_url(source->name) ? download(source) : read_file(source);
    if (!source->error)
        source->error = source_unpack(source);
}

void source_deinit(struct source *source)
{
    free(source->name);
    error_destroy(source->error);
    contents_deinit(&source->contents);
    *source = (struct source){0};
}
