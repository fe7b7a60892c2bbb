/* Turning a function table's candidates into functions. */
#pragma once

#include "resolve/functions/functions.h"

/* A candidate occurs in an input. */
struct occurrence {
    uint32_t candidate;
    uint32_t input;
};

typedef VECTOR(struct occurrence) occurrence_vector;

/* By candidate: whether another has its full name. The caller frees it. */
bool *functions_find_namesakes(const struct functions *functions);

/* Fills functions->all, given where the candidates with namesakes occur; sorts `occurrences`.
 * Returns the function of each candidate, which the caller frees. */
uint32_t *functions_settle(struct functions *functions, occurrence_vector *occurrences);
