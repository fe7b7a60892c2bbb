/* A name pasted from a report may hold spaces, as `operator new` does, and needs no quotes. Only
 * the profile's function names can tell such a name from several arguments. So words are joined
 * after a first parse, when the command's options are known, and looking up the names then reads
 * only binaries that the report would read anyway. */
#pragma once

#include "shell/grammar.h"
#include "shell/request.h"

/* A zeroed one is empty. */
struct joined_words {
    VECTOR(struct word) words;
    struct arena text;
};

/* Copies the words from which `request` was parsed, making one word of each run that spells a
 * function's name. If the copy is shorter, the request must be parsed again from it. */
MUST_CHECK struct error *join_pasted_names(struct request *request, const struct word *words,
                                           size_t count, struct joined_words *joined);
void joined_words_deinit(struct joined_words *joined);
