/* A view's samples, thread by thread, and in the order of time where that is known. */
#pragma once

#include "analysis/view/view.h"

struct sequence_entry {
    int64_t time; /* 0 if unknown */
    int64_t value;
    uint32_t sample; /* an index into the view's samples */
};

struct sequence {
    const struct thread *thread; /* NULL if unknown */
    int64_t value;
    VECTOR(struct sequence_entry) entries;
};

typedef VECTOR(struct sequence) sequence_vector;

/* Appends the sequences, the heaviest first. They must be deinitialised even if this fails. */
MUST_CHECK struct error *find_sequences(const struct view *view, sequence_vector *sequences);
void sequences_deinit(sequence_vector *sequences);

/* If not, an entry is the sum of all the raw samples that have its stack. */
bool sequences_have_raw_samples(const struct view *view);
