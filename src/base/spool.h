/* Collects a stream of any length in bounded memory. A short one stays in a buffer. A long one goes
 * to a temporary file without a name, which is mapped at the end, so that readers see it as they
 * see any other file. */
#pragma once

#include "base/file.h"
#include "base/progress.h"

struct spool {
    struct buffer pending;
    uint64_t size;
    int descriptor;
    bool has_tried_file;
};

#define SPOOL_EMPTY ((struct spool){.descriptor = -1})

MUST_CHECK struct error *spool_add(struct spool *spool, struct slice bytes);

/* Hands over all that was added. */
MUST_CHECK struct error *spool_finish(struct spool *spool, struct contents *contents);

void spool_deinit(struct spool *spool);

/* Like contents_read, for a pipe that may carry more than fits in memory. */
MUST_CHECK struct error *spool_read_all(int descriptor, struct progress *progress,
                                        struct contents *contents);
