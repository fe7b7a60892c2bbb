/* What debug information says about addresses, from the symbol cache if that has it. */
#pragma once

#include "symbols/binary.h"

/* The strings are never NULL, and live as long as the binary. Paths are joined to their unit's
 * compilation directory. */
struct source_frame {
    /* Mangled if possible, and else as a demangler would print it. An inlined function has the
     * name that the symbol table gives its out-of-line copy, so that the two are one function. */
    const char *name;
    const char *declared_file;
    uint32_t declared_line;
    bool is_local; /* of internal linkage: other files may have functions of the same name */

    /* Where in this function the address is: for all but the innermost frame, a call site. */
    const char *file;
    uint32_t line;
};

typedef VECTOR(struct source_frame) source_frame_vector;

/* Innermost first; the last frame is the function that really holds the code. Empty where the
 * debug information does not cover the address. */
struct source_chain {
    const struct source_frame *frames;
    size_t count;
};

enum source_detail {
    SOURCE_INLINES, /* the innermost frame's `file` and `line` may be missing: they cost most */
    SOURCE_LINES,
};

/* Fills one chain for each address. The addresses are ascending and distinct. The chains live as
 * long as the binary. Stops early, leaving chains empty, while an interrupt is pending. */
void binary_source_frames(struct binary *binary, const uint64_t *addresses, size_t count,
                          enum source_detail detail, struct source_chain *chains);

/* What the debug information lacked so far, such as a .dwo or dwz file; NULL if nothing. */
const char *binary_debug_problem(const struct binary *binary);
