/* The machine code of some functions, with the cost and the origin of each instruction, for
 * `disasm`. */
#pragma once

#include "analysis/assembly.h"
#include "report/listing.h"

struct instruction_row {
    uint64_t address;
    const char *text; /* with the name of its target: "call 0x1040 <memcpy@plt>" */
    int64_t flat;
    int64_t cum;
    bool follows_gap;    /* other functions' code lies between the row before and this one */
    uint32_t target_row; /* of a jump within the section; otherwise the number of rows */

    /* Where the instruction comes from. */
    const char *file; /* NULL if the line is unknown */
    uint32_t line;
    const char **inlined; /* the names of the inlined functions, innermost first */
    size_t inlined_count;

    /* The innermost line of its inline chain that is the user's own, or else the very innermost. */
    const char *own_file;
    uint32_t own_line;   /* 0 if unknown */
    size_t own_depth;    /* how many of `inlined` lie inside that line */
    struct slice source; /* its text; empty if it was not found, or not asked for */
};

/* A function's instructions within one symbol. */
struct code_section {
    const char *symbol;
    uint64_t start;
    const char *binary;
    bool is_inlined; /* the symbol is another function, into which this one was inlined */
    bool is_cold;    /* the symbol is a part that the compiler split off, such as f.cold */
    VECTOR(struct instruction_row) rows;
};

struct assembly_function {
    struct function_row function;
    VECTOR(struct code_section) sections; /* none if its binary is missing */
};

struct assembly_listing_report {
    struct report report;
    VECTOR(struct assembly_function) functions;

    /* These own the text of the rows. */
    struct listing listing;
    struct assembly assembly;
};

struct assembly_settings {
    struct listing_settings listing;
    bool intel_syntax;
    bool reads_source;
};

MUST_CHECK struct error *assembly_listing_report_create(struct report **report, struct query query,
                                                        struct assembly_settings settings);
