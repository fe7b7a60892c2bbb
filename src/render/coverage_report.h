/* Coverage, on one screen or as JSON. */
#pragma once

#include "analysis/coverage/coverage.h"
#include "render/summary.h"

void write_coverage(struct output *output, const struct coverage *coverage,
                    const struct amounts *amounts);
void put_coverage(json_t *report, const struct coverage *coverage, const struct amounts *amounts);
