/* The gzip container, over libdeflate and zlib. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

bool gzip_recognize(struct slice bytes);

/* Fails if `inflated` bytes are over LIMIT_INFLATED_BYTES, or are both over `floor` and more than
 * `ratio` times `compressed`. It serves every compression method. */
MUST_CHECK struct error *check_inflated_size(uint64_t inflated, uint64_t compressed, unsigned floor,
                                             unsigned ratio);

/* Fills an empty buffer with all members, inflated. If the data ends early, what is there is kept
 * and `*is_whole` is false. Fails on damaged data, and past the limits on inflation. The ratio is
 * measured against at most `stored_size`, the size of the original file, because `bytes` may
 * themselves have been inflated from it. */
MUST_CHECK struct error *gzip_inflate(struct slice bytes, size_t stored_size, struct buffer *out,
                                      bool *is_whole);

void gzip_deflate(struct slice bytes, struct buffer *out);
