/* The stacks, threads and classes that a chunk's events refer to. */
#pragma once

#include "formats/jfr/chunk.h"

struct jfr_thread_key {
    int64_t tid;
    uint64_t name;
};

struct jfr_label_key {
    uint32_t thread_labels;
    uint32_t class_name;
};

/* A frame as it is encoded, and then zeros. Nearly all fit. */
struct jfr_frame_bytes {
    uint64_t words[2];
};

/* A zeroed one is ready. It serves all chunks of a file. */
struct jfr_stacks {
    KEY_POOL(struct jfr_thread_key) thread_keys;
    VECTOR(struct sample) threads; /* parallel to `thread_keys`: samples without a stack */
    KEY_POOL(struct jfr_label_key) label_keys;
    id_vector labels;
    KEY_POOL(struct jfr_frame_bytes) frames; /* of the current chunk */
    id_vector frame_locations;               /* parallel to `frames` */
    id_vector locations;
    struct buffer name;
    struct buffer file;
};

/* Gives the sample of an event, or NO_ID if its stack is lost with the end of the file.
 * `class_field` may name a field whose class becomes the label `class`. */
MUST_CHECK struct error *jfr_sample_of_event(struct jfr_stacks *stacks, struct jfr_chunk *chunk,
                                             struct jfr_value event, const char *class_field,
                                             uint32_t *index);

/* To be called after each chunk. */
void jfr_stacks_leave_chunk(struct jfr_stacks *stacks);

void jfr_stacks_deinit(struct jfr_stacks *stacks);
