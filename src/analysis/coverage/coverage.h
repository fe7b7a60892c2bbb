/* How far a profile can be trusted, and what would make it better. */
#pragma once

#include "analysis/view/view.h"

/* In the order in which they are reported, where they weigh the same. */
enum finding_kind {
    FINDING_DAMAGED_FILE,
    FINDING_MISSING_TIME,
    FINDING_SUSPECT_RATE,
    FINDING_OUTSIDE_HISTOGRAM,
    FINDING_LOST_SAMPLES,
    FINDING_THROTTLED,
    FINDING_TRUNCATED,
    FINDING_BROKEN,
    FINDING_SKIPPED_CALLER,
    FINDING_WRONG_BINARY,
    FINDING_MISSING_BINARY,
    FINDING_NO_SYMBOL,
    FINDING_GENERATED,
    FINDING_UNMAPPED,
    FINDING_KIND_COUNT,
};

enum certainty { CERTAIN, LIKELY, POSSIBLE };

struct named_value {
    const char *name;
    int64_t value;
};

/* Sums by name. Names are told apart by their address, until named_sums_sort. */
struct named_sums {
    KEY_POOL(const char *) names;
    VECTOR(struct named_value) sums;
};

struct finding {
    bool is_found;
    int64_t value;   /* in the view's measure */
    int64_t samples; /* 0 if unknown */
    double share;    /* of the total; for what is missing, of what the total should be */
    enum certainty certainty;
    const char *evidence;
    const char *advice;
    struct named_sums culprits; /* functions or modules, heaviest first */

    /* The heaviest sample, as the example that the evidence is about. */
    const struct view_sample *example;
    uint32_t example_location;
    int64_t example_value;
};

struct coverage {
    const struct view *view;
    int64_t total;
    int64_t trusted;
    int64_t affected;        /* known to be wrong in its leaf or its stack */
    bool counts_leaves_only; /* some input can tell of no stack */
    int64_t stacks[STACK_CLASS_COUNT];
    int64_t leaves[LEAF_CLASS_COUNT];
    struct named_sums roots; /* heaviest first */
    uint32_t depth_limit;    /* 0 if unknown */

    bool knows_time;
    int64_t sampled_time;  /* nanoseconds */
    int64_t expected_time; /* nanoseconds; 0 if not given */
    int64_t lost_samples;
    double recorded_share; /* of the run, as far as is known */

    struct finding findings[FINDING_KIND_COUNT];
    struct arena text;
};

/* The view must be unfiltered and without a base, and outlive the result. */
void coverage_init(struct coverage *coverage, const struct view *view, int64_t expected_time);
void coverage_deinit(struct coverage *coverage);

/* The trusted part of the total plus what is known to be missing. */
double coverage_share(const struct coverage *coverage);

/* The settings of a view for coverage, which looks at no debug information. */
struct view_settings coverage_view_settings(const struct view_settings *current);

const char *finding_kind_name(enum finding_kind kind);
