/* Merges located samples into an input's distinct ones. It interns only stacks and samples, so
 * another thread can locate the next batch meanwhile. */
#pragma once

#include "profile/builder.h"

/* What one raw sample adds to one event. */
struct located_sample {
    struct sample sample; /* its stack is not interned yet */
    uint32_t event;       /* an index */
    uint32_t depth;
    size_t first_location; /* in its batch */
    uint64_t value;
    int64_t time;  /* or NO_TIME */
    size_t offset; /* of its record, for errors */
};

/* A zeroed one is empty and ready. */
struct batch {
    VECTOR(struct located_sample) samples;
    id_vector locations; /* of all their stacks */
};

void batch_add(struct batch *batch, struct located_sample sample, struct id_list stack);
void batch_clear(struct batch *batch);
void batch_deinit(struct batch *batch);

static inline struct id_list batch_stack(const struct batch *batch,
                                         const struct located_sample *sample)
{
    return (struct id_list){batch->locations.items + sample->first_location, sample->depth};
}

/* Ready once it has its `builder`. */
struct merger {
    struct recording_builder *builder;
    VECTOR(struct column) columns; /* by event; the last events may have none */
    size_t deepest_stack;
};

/* Leaves the batch empty. */
MUST_CHECK struct error *merger_add(struct merger *merger, struct batch *batch);

void merger_deinit(struct merger *merger);
