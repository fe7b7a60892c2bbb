/* Divides a run where its profile changes. This header is private to time/. */
#pragma once

#include "analysis/time/axis.h"

/* Fills `starts` with the first slot of each segment, of which there are at most `most`. */
MUST_CHECK struct error *find_segments(const struct axis *axis, const struct view *view,
                                       size_t most, id_vector *starts);
