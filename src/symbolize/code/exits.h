/* The ways in which control can leave a function, other than by returning.
 *
 * Every offset at which an instruction could start is tried. So none is missed, but on x86 the
 * middle of another instruction can now and then pass for one. */
#pragma once

#include "symbolize/binary.h"

enum exit_kind {
    EXIT_CALL,
    EXIT_INDIRECT_CALL,
    EXIT_JUMP,          /* to another function, or to another piece of this one */
    EXIT_SHORT_JUMP,    /* to the start of a function nearby, which may be a misreading */
    EXIT_INDIRECT_JUMP, /* a tail call, or else a switch */
    EXIT_FALL_THROUGH,  /* its last instruction is no jump and no return */
};

struct function_exit {
    enum exit_kind kind;
    uint64_t address;            /* of the instruction */
    const struct symbol *target; /* NULL for the indirect kinds */
};

typedef VECTOR(struct function_exit) exit_vector;

/* Appends them in the order of their addresses. Fails if the code cannot be read or decoded. */
bool find_exits(struct binary *binary, const struct symbol *function, exit_vector *exits);
