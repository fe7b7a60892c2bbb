/* Merges located samples into an input's distinct ones. Of the recording it touches only the
 * stacks, and of the input only the samples, so the next batch can be made meanwhile. */
#pragma once

#include "formats/format.h"

/* What one sample adds to one event. */
struct entry {
    struct sample sample; /* its stack is not interned yet */
    uint32_t event;       /* an index */
    uint64_t value;
    size_t first_frame;
    size_t frame_count;
    size_t offset; /* of its record */
};

/* A zeroed one is empty and ready. */
struct batch {
    VECTOR(struct entry) entries;
    id_vector frames;
};

void batch_add(struct batch *batch, struct entry entry, struct id_list frames);
void batch_clear(struct batch *batch);
void batch_deinit(struct batch *batch);

static inline struct id_list batch_frames(const struct batch *batch, const struct entry *entry)
{
    return (struct id_list){batch->frames.items + entry->first_frame, entry->frame_count};
}

/* Ready once it has its `reading`. */
struct ledger {
    struct reading *reading;
    VECTOR(struct column) columns; /* by event; the last events may have none */
    size_t deepest_stack;
};

/* Leaves the batch empty. */
MUST_CHECK struct error *ledger_enter(struct ledger *ledger, struct batch *batch);

void ledger_deinit(struct ledger *ledger);
