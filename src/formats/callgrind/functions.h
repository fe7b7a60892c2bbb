/* Decides which references to functions in a callgrind file ("fn=" and "cfn=") mean the same one.
 *
 * A function is a name in an object. The source file that comes with a reference is weak evidence:
 * producers leave it out of calls, and some state the file of inlined code. So two functions of one
 * name are told apart by their files only if each is both defined and called with its file, or if
 * the costs show that one of them is a root, which nothing calls. */
#pragma once

#include "formats/format.h"

/* How the file names a function. All three are strings of the recording. */
struct reference {
    uint32_t name;
    uint32_t object;
    uint32_t file;
};

enum reference_flags {
    REFERENCE_DEFINES = 1 << 0,
    REFERENCE_CALLS = 1 << 1,
    REFERENCE_STATES_OBJECT = 1 << 2, /* a call named the object, and did not leave it implied */
    REFERENCE_IS_ROOT = 1 << 3,
};

struct reference_target {
    unsigned flags;
    double spent;      /* of the first event: its own cost, and that of the calls that it makes */
    double received;   /* likewise, the cost of the calls to it */
    uint32_t function; /* a given function; set by references_resolve */
    uint32_t module;   /* also set by references_resolve */
};

/* A zeroed one is empty and ready. */
struct references {
    KEY_POOL(struct reference) keys;
    VECTOR(struct reference_target) targets;
};

/* Finds or adds the reference, adds `flags` to its target's, and gives its index in `targets`. */
uint32_t references_add(struct references *references, struct reference reference, unsigned flags);

/* Fills in each target, once all references are known. */
void references_resolve(struct references *references, struct reading *reading,
                        enum offset_kind offsets);

void references_deinit(struct references *references);
