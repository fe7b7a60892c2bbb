/* What views show, as a recording of its own: one input whose locations carry their names, so that
 * it needs no binary. This is what `proto` writes and `raw` prints. */
#pragma once

#include "analysis/view/view.h"

struct snapshot {
    struct recording *recording;
    struct input *input;
    uint64_t last_position; /* of the samples that it takes, among those of all inputs */
};

/* Takes each sample type that the `chosen` view's inputs share, under its filters, as far as
 * the view's first `most_samples` go. The snapshot must be deinitialised even if this fails. */
MUST_CHECK struct error *snapshot_init(struct snapshot *snapshot, const struct view *chosen,
                                       size_t most_samples);
void snapshot_deinit(struct snapshot *snapshot);
