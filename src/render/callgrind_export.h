/* A view in callgrind's format, for KCachegrind and callgrind_annotate. */
#pragma once

#include "analysis/graph/graph.h"
#include "render/output.h"

/* The graph's granularity is functions, and its view's lines are resolved. */
MUST_CHECK struct error *write_callgrind(struct output *output, const struct graph *graph);
