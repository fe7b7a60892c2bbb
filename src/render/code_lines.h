/* The lines in which machine code is shown: its instructions, and where they come from. */
#pragma once

#include "report/assembly_listing.h"

enum code_line_kind {
    CODE_INSTRUCTION,
    CODE_SOURCE,  /* the user's line */
    CODE_INLINED, /* the library's functions that were inlined at that line */
    CODE_GAP,     /* code is left out here */
};

struct code_line {
    enum code_line_kind kind;
    const struct instruction_row *row; /* the instruction, or the next one */
    const char *margin;                /* with the lines of jumps */
    const char *text;
};

/* A zeroed one is empty. */
struct code_lines {
    VECTOR(struct code_line) all;
    struct arena text;
};

/* Appends the section's lines. `folds` is NULL, or as find_folds gives it. */
void code_lines_add(struct code_lines *lines, const struct code_section *section,
                    const size_t *folds, bool has_unicode);
void code_lines_deinit(struct code_lines *lines);
