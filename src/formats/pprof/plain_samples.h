/* An input's samples as profile.proto itself holds them, and so as other tools see them: one for
 * each stack and set of labels, with whole values. The input also tells samples apart by verdict
 * and thread, so several of its samples may make up one plain sample. They are its *shares*. */
#pragma once

#include "base/adjacency.h"
#include "profile/builder.h"

struct plain_column {
    uint32_t unit; /* a string */
    int64_t period;
    value_vector values; /* one for each plain sample */
};

struct plain_samples {
    const struct input *input;
    size_t count;
    struct grouping shares; /* the input's samples, by plain sample */
    VECTOR(struct plain_column) columns;
};

/* For the input that the builder has filled. It may add the names of units to the strings. */
void plain_samples_init(struct plain_samples *samples, struct recording_builder *builder);
void plain_samples_deinit(struct plain_samples *samples);

/* The first share, which has the stack and the labels of them all. */
static inline const struct sample *plain_sample(const struct plain_samples *samples, uint32_t index)
{
    return &samples->input->samples.items[grouping_items(&samples->shares, index).items[0]];
}
