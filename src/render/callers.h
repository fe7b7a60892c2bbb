/* Functions with their callers and callees, as `peek` and `tree` show them. */
#pragma once

#include "render/summary.h"

/* The graph's edges must be sorted. */
void write_callers(struct output *output, const struct graph *graph, const struct amounts *amounts,
                   const id_vector *vertices);
void put_callers(json_t *report, const struct graph *graph, const struct amounts *amounts,
                 const id_vector *vertices);
