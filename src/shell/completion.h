/* What Tab offers. */
#pragma once

#include "shell/session.h"

#define COMPLETION_WORD_BREAKS " \t;=|>"

struct completions {
    string_vector words; /* the caller frees them */
    bool wants_files;
};

/* `before` is the line up to the word that is being typed. */
struct completions complete_word(struct session *session, const char *before, const char *word);
