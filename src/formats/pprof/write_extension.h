/* Writes what pexplore's extension adds to a Profile and to its samples. */
#pragma once

#include "formats/pprof/plain_samples.h"
#include "formats/pprof/wire.h"

struct extension_writer {
    const struct plain_samples *samples;
    value_vector usual_weights; /* by column */
    bool has_fractions;
    number_vector values;
    number_vector counts;
    struct buffer message;
};

void extension_writer_init(struct extension_writer *writer, const struct plain_samples *samples);
void extension_writer_deinit(struct extension_writer *writer);

void extension_write_header(struct extension_writer *writer, struct buffer *profile);
void extension_write_shares(struct extension_writer *writer, struct id_list shares,
                            struct buffer *sample);
void extension_write_times(struct extension_writer *writer, struct buffer *profile);
