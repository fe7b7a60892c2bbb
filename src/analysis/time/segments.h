/* Divides a run where its profile changes. This header is private to time/. */
#pragma once

#include "analysis/time/axis.h"

struct segment_start {
    uint32_t slot;
    int64_t time; /* an estimate of when the change came, which is within half a slot of that one's
                     start */
};

typedef VECTOR(struct segment_start) start_vector;

/* Finds at most `most` segments. */
MUST_CHECK struct error *find_segments(const struct axis *axis, const struct view *view,
                                       size_t most, start_vector *starts);
