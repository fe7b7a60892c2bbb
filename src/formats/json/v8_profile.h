/* One run of V8's CPU profiler: a tree of frames, the node of each sample, and the gaps between. */
#pragma once

#include "formats/json/v8_tree.h"

/* Parallel arrays in the file, of which only `samples` must be there. A trace has many chunks. */
struct v8_chunk {
    struct json samples;
    struct json gaps;
    struct json lines;
};

/* A zeroed one, with tree.reading set, is ready. */
struct v8_profile {
    struct v8_tree tree;
    VECTOR(struct v8_chunk) chunks;
    int64_t start; /* in microseconds, like `end` */
    int64_t end;
};

/* Reads a whole profile, or a chunk of one. Its samples are only noted, to be read at the end. */
MUST_CHECK struct error *v8_profile_read(struct v8_profile *profile, struct json *json);

/* Adds the samples to the input's types `samples` and `timeDeltas`, and sets its facts. */
MUST_CHECK struct error *v8_profile_finish(struct v8_profile *profile, bool is_cut);

void v8_profile_deinit(struct v8_profile *profile);
