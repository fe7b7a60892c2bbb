/* Adds the samples of `perf script` to the input, given their headers and their stacks. */
#pragma once

#include "formats/perf/switches.h"
#include "formats/perf_script/header.h"

struct thread_key {
    int64_t pid;
    int64_t tid;
    uint64_t name; /* a string, if there is no tid to tell threads apart */
};

/* A sample whose header has been read. */
struct script_sample {
    struct sample sample;
    uint32_t column;
    int64_t value;
    int64_t time; /* or NO_TIME */
};

/* With `--call-graph fp,defer`, a sample ends in a cookie, and the user part of its stack is
 * printed later under the same cookie. */
struct deferred_sample {
    struct script_sample sample;
    uint32_t known_part; /* in `known_parts`; NO_ID once the sample has been added */
    uint32_t previous;   /* the index of another with this cookie, or NO_ID */
};

/* A zeroed one, with `builder` set, is ready. */
struct script_samples {
    struct recording_builder *builder;
    KEY_POOL(struct thread_key) threads; /* parallel to the input's */
    id_vector thread_labels;             /* by thread: the label set with its latest name */

    VECTOR(struct deferred_sample) deferred;
    KEY_POOL(uint64_t) cookies;
    id_vector last_deferred;      /* by cookie: an index into `deferred`, or NO_ID */
    struct blob_pool known_parts; /* the frames that deferred samples have so far */
    id_vector stack;
    size_t deepest;
    VECTOR(bool) has_callers; /* by column: some sample of it has more than a leaf */

    struct switches switches;
    value_vector last_times; /* by 1 + the processor's number, or 0 for none: of its latest line */
    bool has_cpu_wide_switches;
    bool has_exits;
};

MUST_CHECK struct error *script_samples_add(struct script_samples *samples,
                                            const struct sample_header *header,
                                            struct id_list stack);

/* Holds a sample back until the rest of its stack comes. */
MUST_CHECK struct error *script_samples_defer(struct script_samples *samples,
                                              const struct sample_header *header,
                                              struct id_list known_part, uint64_t cookie);

/* Adds the samples that wait for this cookie. */
MUST_CHECK struct error *script_samples_complete(struct script_samples *samples, uint64_t cookie,
                                                 struct id_list user_part);

/* Takes a line that --show-switch-events, --show-task-events or --show-lost-events added. */
void script_samples_add_record(struct script_samples *samples, const struct sample_header *header);

/* Adds the samples that still wait, and completes the input's columns. */
MUST_CHECK struct error *script_samples_finish(struct script_samples *samples);

void script_samples_deinit(struct script_samples *samples);
