/* A function's source, with the cost of each line. */
#pragma once

#include "analysis/line_costs.h"
#include "render/annotation.h"

struct source_listing {
    const struct graph *graph;
    const struct amounts *amounts;
    struct source_shelf *shelf;
    bool folds;

    /* Of the function at hand. */
    uint32_t vertex;
    const struct line_cost *lines;
    size_t line_count;
};

void write_source_listing(struct output *output, const struct source_listing *listing);
void put_source_listing(json_t *function, const struct source_listing *listing);
