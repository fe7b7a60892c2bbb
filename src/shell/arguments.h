/* From a command's words to its request. */
#pragma once

#include "shell/command.h"
#include "shell/grammar.h"

MUST_CHECK struct error *request_take_words(struct request *request, const struct word *words,
                                            size_t count);
