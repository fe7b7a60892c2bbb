/* The words of coverage's findings: the evidence, and the cure. */
#pragma once

#include "analysis/coverage/coverage.h"

/* Explains the findings that coverage_init has counted among the samples. */
void explain_sample_findings(struct coverage *coverage);

/* Finds and explains what is missing from the samples altogether. */
void find_missing_samples(struct coverage *coverage);

/* Whether a file was refused that should have fitted. The running kernel was not offered by anyone,
 * and a profile that has lost its memory map fits no binary. */
bool is_binary_to_blame(struct places *places, uint32_t id);

/* How to get names for the addresses of this class in module `id`. */
const char *advice_for_unnamed(const struct recording *recording, uint32_t id,
                               enum leaf_class leaf_class);
