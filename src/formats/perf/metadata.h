/* What a perf.data file says about itself: in sections after the data, or in records if piped. */
#pragma once

#include "formats/format.h"
#include "formats/perf/events.h"

enum feature {
    FEATURE_BUILD_IDS = 2,
    FEATURE_HOST_NAME = 3,
    FEATURE_KERNEL_RELEASE = 4,
    FEATURE_ARCHITECTURE = 6,
    FEATURE_COMMAND_LINE = 11,
    FEATURE_EVENT_NAMES = 12,
    FEATURE_DIRECTORY = 24,
};

/* Ready once it has its `reading`. */
struct metadata {
    struct reading *reading;
    struct events events;
    KEY_POOL(uint32_t) paths; /* strings */
    id_vector build_ids;      /* strings, parallel to `paths` */
};

/* A feature that is too short leaves `section` failed. Unknown ones are skipped. */
void metadata_read_feature(struct metadata *metadata, uint64_t feature,
                           struct byte_reader *section);

/* Takes what matters from a record of the perf tool. */
MUST_CHECK struct error *metadata_read_record(struct metadata *metadata,
                                              const struct record *record);

/* The build id of the file that a mapping names, in hexadecimal; empty if unknown. */
struct slice metadata_build_id(const struct metadata *metadata, struct slice path);

/* Gives their build ids to the modules that were mapped before the ids were known. */
void metadata_complete_modules(const struct metadata *metadata);

void metadata_deinit(struct metadata *metadata);
