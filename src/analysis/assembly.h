/* The instructions of some functions, with what each costs and where it comes from. */
#pragma once

#include "analysis/graph/graph.h"
#include "symbols/code/disassembler.h"
#include "symbols/source_frames.h"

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

/* A function has code in a range: as its owner, or inlined into that. */
struct code_piece {
    uint32_t vertex;
    uint32_t range;
    uint32_t is_inlined;
};

/* A zeroed one is empty. */
struct assembly {
    KEY_POOL(struct code_range_key) range_keys;
    VECTOR(struct code_range) ranges;
    KEY_POOL(struct code_piece) pieces;

    /* In step with one another. An instruction's flat is that of all frames at its address. */
    instruction_vector instructions;
    struct source_chain *sources;
    struct cost *costs;
    struct arena text;
};

/* The graph's granularity is functions. A function whose binary is missing gets no piece. */
MUST_CHECK struct error *assembly_init(struct assembly *assembly, const struct graph *graph,
                                       const id_vector *vertices, bool intel_syntax);
void assembly_deinit(struct assembly *assembly);

/* Whether an instruction of the piece's range is part of the piece. */
bool assembly_piece_has(const struct assembly *assembly, const struct graph *graph,
                        const struct code_piece *piece, uint32_t instruction);

/* A symbol's name for people, without parameters. The caller frees it. */
char *short_name_of_symbol(const char *symbol);
