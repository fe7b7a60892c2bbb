/* A call graph in Graphviz's language. */
#pragma once

#include "analysis/graph/cycles.h"
#include "analysis/graph/ranking.h"
#include "render/summary.h"

struct drawing {
    const struct graph *graph;
    const struct trimming *trimming;
    const struct cycles *cycles;
    const struct amounts *amounts;
};

void write_dot(struct buffer *out, const struct drawing *drawing);
