/* Writing profile.proto. */
#pragma once

#include "base/buffer.h"
#include "profile/recording.h"

/* Appends the recording, which has one input with whole values, gzipped. Ids are kept, plus one
 * where the format has no zero. */
void pprof_write(const struct recording *recording, struct buffer *out);
