/* A function's instructions, with the cost of each, among the source lines that they come from. */
#pragma once

#include "analysis/assembly.h"
#include "render/annotation.h"

struct assembly_listing {
    const struct graph *graph;
    const struct amounts *amounts;
    const struct assembly *assembly;
    struct source_shelf *shelf;
    bool folds;

    /* Of the function at hand. */
    uint32_t vertex;
    struct id_list pieces;
};

void write_assembly_listing(struct output *output, const struct assembly_listing *listing);
void put_assembly_listing(json_t *function, const struct assembly_listing *listing);
