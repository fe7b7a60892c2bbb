/* Reads symbols, one on each line, and prints the full, templated and bare name of each between
 * tabs. Fails, naming it, at a simplified name whose brackets do not pair up. */
#include <stdio.h>
#include <unistd.h>

#include "base/brackets.h"
#include "base/file.h"
#include "base/memory.h"
#include "symbolize/names/demangle.h"
#include "symbolize/names/name_forms.h"

static bool is_balanced(const char *name)
{
    for (const char *at = name; *at;) {
        const char *next = operator_end(name, at);
        if (!next)
            next =
                strchr("([{<", *at) ? bracket_end(name, at) : at + 1 + string_starts_with(at, "->");
        if (!next || strchr(")]}>", *at))
            return false;
        at = next;
    }
    return true;
}

int main(void)
{
    CLEANUP(contents_deinit) struct contents text = {0};
    CLEANUP(name_forms_deinit) struct name_forms names = {0};
    if (contents_read(STDIN_FILENO, &text))
        return 2;
    int status = 0;
    struct slice rest = text.bytes;
    for (struct slice line; slice_take_line(&rest, &line);) {
        AUTO_FREE char *symbol = slice_copy(line);
        struct demangled demangled = demangle(symbol, true);
        AUTO_FREE char *full = buffer_release(&demangled.name);
        name_forms_derive(full, "", &names);
        const char *templated = buffer_text(&names.forms[NAME_TEMPLATED]);
        const char *bare = buffer_text(&names.forms[NAME_BARE]);
        printf("%s\t%s\t%s\n", full, templated, bare);
        if (!strings_equal(bare, full) && !(is_balanced(bare) && is_balanced(templated))) {
            fprintf(stderr, "broken: %s\n", full);
            status = 1;
        }
    }
    return status;
}
