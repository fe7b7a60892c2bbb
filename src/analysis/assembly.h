/* The instructions of some functions, with what each costs and where it comes from. */
#pragma once

#include "analysis/graph/graph.h"
#include "symbolize/binary.h"
#include "symbolize/code/disassembler.h"

/* The code of one symbol. */
struct code_range {
    struct binary *binary;
    const struct symbol *symbol;
    uint32_t first; /* an index into the instructions */
    uint32_t count;
};

struct code_range_key {
    struct binary *binary;
    const struct symbol *symbol;
};

/* Says that a function has code in a range: the symbol is its own, or it was inlined there. */
struct function_range {
    uint32_t node;
    uint32_t range;
    uint32_t is_inlined;
};

/* A zeroed one is empty. */
struct assembly {
    KEY_POOL(struct code_range_key) range_keys;
    VECTOR(struct code_range) ranges;
    KEY_POOL(struct function_range) function_ranges;

    /* These three are parallel arrays. An instruction's flat includes the samples of any function
     * that was inlined at its address. */
    instruction_vector instructions;
    struct inline_chain *sources;
    struct cost *costs;
    struct arena text;
};

/* The graph's granularity must be functions. A function whose binary is missing gets no range. */
MUST_CHECK struct error *assembly_init(struct assembly *assembly, const struct graph *graph,
                                       const id_vector *nodes, bool intel_syntax);
void assembly_deinit(struct assembly *assembly);

/* Whether an instruction of the range belongs to the function. */
bool assembly_range_has(const struct assembly *assembly, const struct graph *graph,
                        const struct function_range *function_range, uint32_t instruction);

/* A symbol's name for people, without parameters. The caller frees it. */
char *short_name_of_symbol(const char *symbol);
