/* What `list` and `disasm` both start from: the matching functions, and their source files. */
#pragma once

#include "render/annotation.h"
#include "shell/scene.h"

struct annotated {
    struct scene scene;
    struct graph graph;
    id_vector vertices;
    struct source_shelf shelf;
};

/* It must start zeroed, and be deinitialised even if this fails. */
MUST_CHECK struct error *annotated_init(struct annotated *annotated, struct request *request);

/* Fails if the output would replace one of the source files that were shown. */
MUST_CHECK struct error *annotated_check_output(const struct annotated *annotated,
                                                const struct output *output);
void annotated_deinit(struct annotated *annotated);
