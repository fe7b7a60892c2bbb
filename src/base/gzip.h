/* The gzip container, over libdeflate and zlib. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

bool gzip_recognize(struct slice bytes);

/* Fails if what has been inflated so far is past the limits, whatever the compression. */
MUST_CHECK struct error *check_inflated_size(uint64_t inflated, uint64_t compressed, unsigned floor,
                                             unsigned ratio);

/* Fills an empty buffer with all members, inflated. If the data ends early, what is there is kept
 * and `*is_whole` is false. Fails on data that was altered, and past the limits. For those, the
 * bytes count as at most `stored_size`, as they may be inflated themselves. */
MUST_CHECK struct error *gzip_inflate(struct slice bytes, size_t stored_size, struct buffer *out,
                                      bool *is_whole);

void gzip_deflate(struct slice bytes, struct buffer *out);
