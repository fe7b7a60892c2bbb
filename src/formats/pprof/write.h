/* Writing profile.proto. */
#pragma once

#include "base/buffer.h"
#include "formats/pprof/plain_samples.h"

/* Appends the recording, gzipped. It has one input, whose samples all have verdicts. Ids are kept,
 * plus one where the format has no zero. */
void pprof_write(const struct recording *recording, const struct plain_samples *samples,
                 struct buffer *out);
