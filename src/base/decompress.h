/* Inflating a file that is packed with gzip, zstd or xz, in bounded memory. */
#pragma once

#include "base/file.h"
#include "base/progress.h"

bool is_compressed(struct slice bytes);

/* Fails if `inflated` bytes are over LIMIT_INFLATED_BYTES, or are both over `floor` and more than
 * `ratio` times `compressed`. It serves every compression method. */
MUST_CHECK struct error *check_inflated_size(uint64_t inflated, uint64_t compressed, unsigned floor,
                                             unsigned ratio);

struct decompression {
    const struct contents *packed; /* is_compressed must hold of it */
    /* The size of the original file. The ratio is measured against at most this, because `packed`
     * may itself have been inflated from it. */
    size_t stored_size;
    struct progress *progress;

    struct contents inflated; /* of all members or frames; the caller takes it */
    bool is_whole;            /* if not, the data ends early, and what is there was kept */
};

/* Fails on damaged data, and past the limits on inflation. */
MUST_CHECK struct error *decompress(struct decompression *job);
