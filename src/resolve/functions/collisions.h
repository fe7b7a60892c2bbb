/* Name collisions. Definitions of one name become one function, unless an input has several of
 * them. Then each gets the shortest qualifier that tells them apart, such as its file. */
#pragma once

#include "resolve/functions/functions.h"

/* Records that the stacks or arcs of an input contain a definition. */
struct occurrence {
    uint32_t definition;
    uint32_t input;
};

typedef VECTOR(struct occurrence) occurrence_vector;

/* An array that says for each definition whether it has a namesake: another definition with the
 * same full name. The caller frees it. */
bool *functions_find_namesakes(const struct functions *functions);

/* Fills functions->all, given where the definitions with namesakes occur; sorts `occurrences`.
 * Returns the function of each definition, which the caller frees. */
uint32_t *functions_merge(struct functions *functions, occurrence_vector *occurrences);
