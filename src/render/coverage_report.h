/* Coverage, on one screen or as JSON. */
#pragma once

#include "analysis/coverage.h"
#include "render/summary.h"

void write_coverage(struct output *output, const struct coverage *coverage,
                    const struct amounts *amounts);
json_t *coverage_as_json(const struct coverage *coverage, const struct amounts *amounts);
