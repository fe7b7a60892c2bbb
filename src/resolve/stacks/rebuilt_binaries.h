/* Noticing that a file is another build than the one that was profiled, although every return
 * address in it follows a call: those calls then cannot reach the frames below them. */
#pragma once

#include "resolve/stacks/edges.h"

/* The weight of one input's stacks that contradict each module. A zeroed one is empty. */
struct contradictions {
    KEY_POOL(uint32_t) modules;
    VECTOR(double) weights; /* parallel to `modules` */
    double total;
};

void contradictions_add(struct contradictions *all, const struct checker *checker, size_t sample,
                        const struct edge_findings *found);

/* Refuses the files that too many stacks contradict. Returns whether there are any. */
bool refuse_rebuilt_binaries(const struct contradictions *all, struct checker *checker);

void contradictions_deinit(struct contradictions *all);
