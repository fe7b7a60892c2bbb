/* Working out what a walk along frame pointers has passed over.
 *
 * A function that keeps no frame pointer leaves it pointing to the frame of its caller. The next
 * return address in the stack is then the caller's own, and the caller is hidden. So are any more
 * functions without a frame pointer that lie between the two. */
#pragma once

#include "resolve/stacks/code_graph.h"

enum hidden_certainty {
    HIDDEN_IMPOSSIBLE, /* the call leads to no function that makes calls */
    HIDDEN_UNKNOWN,    /* the code does not tell which function is hidden */
    HIDDEN_UNRELATED,  /* it tells, but no known call leads from that function to the lower frame */
    HIDDEN_IN_PART,    /* it tells, and more may be hidden below that function */
    HIDDEN_ALONE,      /* it tells, and nothing else can be missing */
};

struct hidden_caller {
    enum hidden_certainty certainty;
    uint32_t node;       /* from HIDDEN_UNRELATED on */
    bool calls_directly; /* it has a direct call that leads to the lower frame */
};

/* Remembers its results. Set `graph`, and zero the rest. */
struct hidden_callers {
    struct code_graph *graph;
    KEY_POOL(uint64_t) pairs;
    VECTOR(struct hidden_caller) results; /* parallel to `pairs` */
    struct tail_closure closure;
};

/* `called` is the function to which the call before the return address goes. `lower` is that of the
 * frame below, which has no frame pointer. */
struct hidden_caller find_hidden_caller(struct hidden_callers *search, uint32_t called,
                                        uint32_t lower);

void hidden_callers_deinit(struct hidden_callers *search);
