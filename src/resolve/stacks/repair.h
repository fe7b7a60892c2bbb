/* Puts back the caller that a walk along frame pointers passes over when the leaf has no frame.
 * The first return address then lies in the caller's caller, just after the call that names it. */
#pragma once

#include "resolve/stacks/checker.h"

struct code_function {
    struct binary *binary;
    const struct symbol *symbol;
    uint32_t module;
};

struct repair_key {
    const struct symbol *leaf;
    uintptr_t return_address; /* a location; this type leaves no padding in the key */
};

struct direct_call {
    const struct symbol *caller;
    uintptr_t callee; /* the same for all parts and stubs of one function */
};

/* What has been worked out for one input. A zeroed one is empty and ready. */
struct repairs {
    KEY_POOL(struct repair_key) cases;
    id_vector callers; /* parallel to `cases` */
    KEY_POOL(const struct symbol *) stubs;
    VECTOR(struct code_function) stub_targets; /* parallel to `stubs` */
    KEY_POOL(const struct symbol *) scanned;   /* the functions whose calls are known */
    KEY_POOL(struct direct_call) calls;
};

/* The location of the function that lies between a frameless leaf and the return address that
 * follows it in a stack; NO_ID unless it is proven. */
uint32_t skipped_caller(struct repairs *repairs, struct checker *checker, uint32_t leaf,
                        uint32_t return_address);

void repairs_deinit(struct repairs *repairs);
