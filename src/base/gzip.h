/* The gzip container, over libdeflate and zlib. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

bool gzip_recognize(struct slice bytes);

/* Appends all members, inflated. If the data ends early, what is there is kept and `*is_whole` is
 * false. Fails on data that was altered, and past LIMIT_INFLATED_BYTES. */
MUST_CHECK struct error *gzip_inflate(struct slice bytes, struct buffer *out, bool *is_whole);

void gzip_deflate(struct slice bytes, struct buffer *out);
