/* What a perf.data file says about itself: in sections after the data, or in records if piped. */
#pragma once

#include "base/id_map.h"
#include "formats/perf/events.h"
#include "formats/perf/mapped_files.h"
#include "profile/builder.h"

enum feature {
    FEATURE_BUILD_IDS = 2,
    FEATURE_HOST_NAME = 3,
    FEATURE_KERNEL_RELEASE = 4,
    FEATURE_ARCHITECTURE = 6,
    FEATURE_CPU_COUNTS = 7,
    FEATURE_COMMAND_LINE = 11,
    FEATURE_EVENT_NAMES = 12,
    FEATURE_PMU_NAMES = 16,
    FEATURE_DIRECTORY = 24,
};

/* Ready once it has its `builder`. */
struct metadata {
    struct recording_builder *builder;
    struct events events;
    KEY_POOL(uint32_t) paths; /* strings */
    id_vector build_ids;      /* strings, parallel to `paths`; empty where several are listed */
    struct id_map pmu_names;  /* from the kernel's numbers to strings */
    uint32_t workload;        /* a string: the command line that perf started, if that is known */
    uint32_t online_cpus;     /* 0 if unknown */
};

void metadata_name_event(struct metadata *metadata, struct event *event, struct slice name);

/* Reads one feature section, and skips unknown ones. If it is too short, section->failed is set. */
void metadata_read_feature(struct metadata *metadata, uint64_t feature,
                           struct byte_reader *section);

/* Takes an event, a name, a build id or a feature from a record. Others are skipped. */
MUST_CHECK struct error *metadata_read_record(struct metadata *metadata,
                                              const struct record *record);

/* The build id of the file that a mapping names, in hexadecimal; empty if unknown. */
struct slice metadata_build_id(const struct metadata *metadata, struct slice path);

/* Gives their build ids to the modules that were mapped before the ids were known. */
void metadata_complete_modules(const struct metadata *metadata, const struct mapped_files *files);

void metadata_deinit(struct metadata *metadata);
