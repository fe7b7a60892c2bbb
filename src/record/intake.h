/* Fills an input from a sampler's records, as they come. */
#pragma once

#include "formats/perf/session.h"
#include "record/collector.h"
#include "record/kept_files.h"
#include "record/live_unwinder.h"

/* Its members point to each other, so it must not be copied or moved. */
struct intake {
    struct perf_session session;
    struct live_producer producer;
    struct kept_files files;
    struct live_unwinder unwinder;
    struct buffer text;
    uint64_t sample_count; /* of CPU time, so far */
};

/* It fills the builder's current input, and keeps the binaries in the resolver. */
void intake_init(struct intake *intake, struct recording_builder *builder,
                 struct resolver *resolver, struct search_scope scope,
                 const struct sampler *sampler);
void intake_deinit(struct intake *intake);

/* Acts on the records, and empties the outbox. */
MUST_CHECK struct error *intake_add(struct intake *intake, struct outbox *outbox);

/* Completes the input, once the collector has stopped. */
MUST_CHECK struct error *intake_finish(struct intake *intake, const struct collector *collector);
