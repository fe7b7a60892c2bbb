/* Who can call whom, going by the machine code of one input's binaries. A function is read when it
 * is first asked about. */
#pragma once

#include "resolve/modules/modules.h"

struct code_function {
    struct binary *binary;
    const struct symbol *symbol;
    uint32_t module;
};

struct code_node {
    struct code_function function;
    uint64_t identity; /* the same for a function and its cold part */

    bool is_read;
    bool has_indirect_call;
    bool has_indirect_tail_call;       /* or it goes on in some other way that cannot be followed */
    const struct binary *ifunc_binary; /* for a stub that leads to an ifunc: the ifunc's binary */
    bool keeps_frame_pointer;          /* while it makes its calls */
    bool lacks_frame_pointer;          /* neither is set without call frame information */
    id_vector callees;                 /* nodes, as are the next ones */
    id_vector tail_callees;            /* with the targets of a stub, and a function's cold part */
    uint32_t visit;                    /* the last search that came by */
};

/* Set `modules` and `input`, and zero the rest. */
struct code_graph {
    struct modules *modules;
    const struct input *input;
    KEY_POOL(const struct symbol *) symbols;
    VECTOR(struct code_node) nodes; /* parallel to `symbols` */
    uint32_t visits;
};

/* The function's node. Adding one moves the others. */
uint32_t code_graph_node(struct code_graph *graph, struct code_function function);

/* The node, with its calls. Reading it may add nodes. */
const struct code_node *code_graph_read(struct code_graph *graph, uint32_t id);

/* The functions in which a call can end up without a further call: the callee, and all that it
 * reaches through stubs and tail calls. */
struct tail_closure {
    id_vector nodes;
    bool is_open;         /* there may be others, which the code does not name */
    bool has_other_ifunc; /* there may be others in another binary, picked at run time */
    bool has_ifunc;       /* there may be others in the wanted binary, picked at run time */
};

/* Overwrites `closure`. `wanted` is the binary of the function that is looked for. */
void code_graph_follow_tail_calls(struct code_graph *graph, uint32_t callee,
                                  const struct binary *wanted, struct tail_closure *closure);

uint64_t function_identity(const struct binary *binary, const struct symbol *symbol);

void code_graph_deinit(struct code_graph *graph);
