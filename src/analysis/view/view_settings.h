/* What the user asked to see. The strings are borrowed and never NULL; an empty one is unset. */
#pragma once

#include "analysis/view/naming.h"

enum granularity {
    GRANULARITY_FUNCTIONS,
    GRANULARITY_FILE_FUNCTIONS,
    GRANULARITY_FILES,
    GRANULARITY_LINES,
    GRANULARITY_ADDRESSES,
    GRANULARITY_MODULES,
};

enum frame_filter {
    FILTER_FOCUS,
    FILTER_IGNORE,
    FILTER_HIDE,
    FILTER_SHOW,
    FILTER_SHOW_FROM,
    FILTER_PRUNE_FROM,
    FRAME_FILTER_COUNT,
};

struct filters {
    const char *frames[FRAME_FILTER_COUNT];
    const char *tag_focus;
    const char *tag_ignore;
    const char *tag_show;
    const char *tag_hide;
    const char *tag_root;
    const char *tag_leaf;
};

extern const struct filters no_filters;

struct view_settings {
    struct filters filters;
    struct naming_settings naming;
    enum granularity granularity;
    const char *sample_index;
    bool no_inlines;
    bool mean;
    bool normalize;
    bool relative_percentages;
};

/* The inputs of a report, as indexes into the recording's. */
struct selection {
    id_vector inputs;
    id_vector base;       /* subtracted from them */
    bool base_sets_total; /* pprof's -diff_base; else its -base */
};

void selection_deinit(struct selection *selection);

/* What a report needs of its view. */
enum view_needs {
    VIEW_ROOTS = 1 << 0,  /* hang stacks that reach no real root under a made-up one */
    VIEW_STACKS = 1 << 1, /* estimate stacks where an input has only call arcs */
    VIEW_LINES =
        1 << 2, /* lines will be asked for, so read debug information even with noinlines */
};
