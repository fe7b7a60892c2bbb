/* Turns one thread's spans of time, which nest, into stacks that each last for a while. */
#pragma once

#include "formats/frame_tree.h"

/* Times are in nanoseconds. */
struct span {
    int64_t start;
    int64_t end;
    uint32_t location;
    int32_t order; /* of two spans with the same times, the one with the lower order is the outer */
};

typedef VECTOR(struct span) span_vector;

/* A zeroed one is empty and ready. */
struct thread_spans {
    span_vector whole;
    span_vector halves; /* beginnings, and ends, whose location is NO_ID; only `start` is used */
    int64_t last_time;
};

/* These are to be called in the order of the file. */
void spans_add_whole(struct thread_spans *spans, int64_t start, int64_t end, uint32_t location);
void spans_add_beginning(struct thread_spans *spans, int64_t time, uint32_t location);
void spans_add_end(struct thread_spans *spans, int64_t time);

/* Adds each span's own time, which is what its children leave, to a column in nanoseconds. `blank`
 * has the thread and the labels. */
MUST_CHECK struct error *spans_store(struct thread_spans *spans, struct reading *reading,
                                     struct frame_tree *tree, struct sample blank,
                                     struct column *column);

void spans_deinit(struct thread_spans *spans);
