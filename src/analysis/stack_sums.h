/* The distinct stacks of a view, as sequences of nodes. */
#pragma once

#include "analysis/view/view.h"

struct stack_sum {
    uint32_t stack;  /* an id in stack_sums.stacks */
    uint32_t labels; /* a label set of the recording; 0 unless labels tell stacks apart */
    int64_t value;
    int64_t base_value; /* the part of `value` that is the base's, and so not positive */
    double variance;    /* of `value`; NAN if unknown */
};

struct stack_key {
    uint32_t stack;
    uint32_t labels;
};

/* A zeroed one is empty. */
struct stack_sums {
    struct blob_pool stacks; /* nodes, leaf first */
    KEY_POOL(struct stack_key) keys;
    VECTOR(struct stack_sum) sums; /* in the order in which the samples first have them */
};

MUST_CHECK struct error *stack_sums_init(struct stack_sums *sums, const struct view *view,
                                         bool by_labels);
void stack_sums_deinit(struct stack_sums *sums);
