#include "symbolize/names/elision.h"

#include <ctype.h>

#include "base/brackets.h"
#include "base/vector.h"

void name_elide(const char *name, size_t depth, struct buffer *out)
{
    AUTO_VECTOR VECTOR(const char *) ends = {0}; /* of the argument lists that are open */
    for (const char *at = name; *at;) {
        while (ends.count && at >= vector_last(&ends))
            ends.count--;
        const char *next = operator_end(name, at);
        bool follows_name = at > name && (is_identifier_byte(at[-1]) || at[-1] == ':');
        const char *end = *at == '<' && follows_name ? bracket_end(name, at) : NULL;
        if (end && ends.count == depth && (size_t)(end - at) > strlen(ELIDED_ARGUMENTS)) {
            buffer_add_text(out, ELIDED_ARGUMENTS);
            at = end;
            continue;
        }
        if (end)
            vector_push(&ends, end);
        next = next ? next : at + 1;
        buffer_add(out, slice_between(at, next));
        at = next;
    }
}

/* The length of a leading "com.sun.tools." before a class, or of a Go import path's folders. */
static size_t package_length(const char *word)
{
    size_t size = strspn(word, "abcdefghijklmnopqrstuvwxyz0123456789_-./");
    const char *slash = memrchr(word, '/', size);
    const char *dot = memrchr(word, '.', size);
    if (slash && dot && dot > slash)
        return (size_t)(slash + 1 - word);
    bool has_several = dot && dot != memchr(word, '.', size);
    return has_several && dot == word + size - 1 && isupper((unsigned char)word[size]) ? size : 0;
}

char *name_without_packages(const char *name)
{
    struct buffer kept = {0};
    for (const char *word = name; *word;) {
        word += package_length(word);
        size_t size = strcspn(word, "( ");
        size += word[size] != '\0';
        buffer_add(&kept, (struct slice){word, size});
        word += size;
    }
    return buffer_release(&kept);
}
