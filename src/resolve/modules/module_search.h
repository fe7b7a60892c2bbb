/* The search for one module's file: candidates are tried in turn, and the best that fits is kept.
 */
#pragma once

#include "resolve/modules/fit.h"
#include "symbolize/binary_store.h"
#include "symbolize/search/search_scope.h"

struct module_search {
    struct binary_store *store;
    struct evidence evidence;
    struct search_scope scope;

    struct binary *best; /* or NULL */
    size_t doubts;       /* about the best */
    char *refusal;       /* of the first candidate that does not fit, with its path; or NULL */
    binary_vector tried;
};

/* Does nothing once a file fits beyond doubt, or if `candidate` is NULL. */
void module_search_try(struct module_search *search, struct binary *candidate);

/* Tries every place where the binary may be, without the user having named it. */
void module_search_everywhere(struct module_search *search);

/* The last resort: a debug file alone still gives names. */
void module_search_debug_files(struct module_search *search);

void module_search_deinit(struct module_search *search);
