#include "symbolize/names/demanglers.h"

#define HAVE_DECL_BASENAME 1
#include <ctype.h>
#include <libiberty/demangle.h>
#include <setjmp.h>

#include "base/limits.h"
#include "base/memory.h"
#include "symbolize/names/time_limit.h"

enum { LONGEST_HARMLESS_SYMBOL = 80, LETTERS = 26 };

struct job {
    const char *symbol;
    int options;
    struct buffer *text;
    jmp_buf too_long;
    bool is_done;
};

static void add_text(const char *text, size_t size, void *context)
{
    struct job *job = context;
    if (job->text->size + size > LIMIT_NAME_BYTES)
        longjmp(job->too_long, 1);
    buffer_add(job->text, (struct slice){text, size});
}

static void demangle_rust_or_cxx(void *context)
{
    struct job *job = context;
    if (setjmp(job->too_long))
        return;
    /* Rust's older symbols are valid C++ ones too, so Rust's demangler is tried first. */
    job->is_done = rust_demangle_callback(job->symbol, job->options, add_text, job);
    if (job->is_done)
        return;
    buffer_clear(job->text);
    /* libiberty's recursion limit refuses ordinary symbols of 1 KiB, so it is turned off. The
     * demangler works on the stack, which has room for any symbol within LIMIT_MANGLED_BYTES. */
    job->is_done = cplus_demangle_v3_callback(job->symbol, job->options | DMGL_NO_RECURSE_LIMIT,
                                              add_text, job);
}

/* Whether a demangler could run for long without writing anything, so that the limit on the name's
 * length would not stop it. The C++ demangler can do so in a parameter pack or a conversion
 * operator, and the Rust demangler in a binder of lifetimes. */
static bool may_run_without_output(const char *symbol)
{
    if (string_starts_with(symbol, "_R"))
        return strchr(symbol, 'G');
    return strlen(symbol) > LONGEST_HARMLESS_SYMBOL &&
           (strstr(symbol, "Dp") || strstr(symbol, "sp") || strstr(symbol, "sZ") ||
            strstr(symbol, "cv"));
}

/* A back reference in a D symbol is "Q" and a distance in base 26, whose last letter is in lower
 * case. It refers to a name if it leads to a digit, and otherwise to a type. */
static bool refers_to_d_type(const char *symbol, const char *reference)
{
    size_t position = (size_t)(reference - symbol);
    size_t distance = 0;
    const char *letter = reference + 1;
    for (; isupper((unsigned char)*letter) && distance <= position; letter++)
        distance = (distance + (size_t)(*letter - 'A')) * LETTERS;
    distance += (size_t)(*letter - 'a');
    return islower((unsigned char)*letter) && distance <= position &&
           !is_digit(symbol[position - distance]);
}

/* D's demangler cannot be stopped once it runs. So a symbol is refused if its name could be too
 * long, assuming that each back reference to a type doubles the length. */
static bool demangle_d(const char *symbol, int options, struct buffer *text)
{
    size_t most = strlen(symbol);
    for (const char *at = strchr(symbol, 'Q'); at && most <= LIMIT_NAME_BYTES;
         at = strchr(at + 1, 'Q'))
        most *= refers_to_d_type(symbol, at) ? 2 : 1;
    AUTO_FREE char *name = most <= LIMIT_NAME_BYTES ? dlang_demangle(symbol, options) : NULL;
    if (name)
        buffer_add_text(text, name);
    return name != NULL;
}

bool run_demanglers(const char *symbol, int options, struct buffer *text)
{
    if (strlen(symbol) > LIMIT_MANGLED_BYTES)
        return false;
    if (string_starts_with(symbol, "_D"))
        return demangle_d(symbol, options, text);
    struct job job = {symbol, options, text};
    if (!may_run_without_output(symbol)) {
        demangle_rust_or_cxx(&job);
        return job.is_done;
    }
    buffer_reserve(text, LIMIT_NAME_BYTES);
    return run_with_time_limit(LIMIT_DEMANGLING_NANOSECONDS, demangle_rust_or_cxx, &job) &&
           job.is_done;
}
