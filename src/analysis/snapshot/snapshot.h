/* What a view shows, as a recording of its own. It has one input, whose locations carry their names
 * and whose samples carry their verdicts, so that it needs no binary. This is what `proto` writes
 * and `raw` prints. */
#pragma once

#include "analysis/view/view.h"
#include "formats/pprof/plain_samples.h"

struct snapshot {
    struct recording *recording;
    const struct input *input;
    struct plain_samples samples;
};

/* Takes every sample type that the inputs of the `chosen` view share, under that view's filters,
 * for its first `most_samples` samples. The snapshot must be deinitialised even if this fails. */
MUST_CHECK struct error *snapshot_init(struct snapshot *snapshot, const struct view *chosen,
                                       size_t most_samples);
void snapshot_deinit(struct snapshot *snapshot);
