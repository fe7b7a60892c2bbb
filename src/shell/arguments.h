/* Turns the words after a command's name into its request. Parsing looks only at the words and at
 * the command's descriptor, never at a profile or a binary. */
#pragma once

#include "shell/grammar.h"
#include "shell/request.h"

/* What a word means to a command that takes filters. */
enum argument_kind {
    ARGUMENT_PATTERN,    /* the first word after `list`, `peek` and the like */
    ARGUMENT_ASSIGNMENT, /* option=value */
    ARGUMENT_COUNT,
    ARGUMENT_SORT,   /* -cum or -flat */
    ARGUMENT_SWITCH, /* the command's own, such as -up */
    ARGUMENT_FOCUS,
    ARGUMENT_IGNORE, /* with a leading dash */
};

enum argument_kind argument_kind(const struct command *command, const struct word *words,
                                 size_t index);

/* Sets the request's options, pattern, words and switch, replacing those of an earlier call.
 * `count` is the "30" of "top30", or empty. */
MUST_CHECK struct error *request_parse(struct request *request, const char *count,
                                       const struct word *words, size_t word_count);
