/* The file behind each module that has samples, for `binaries`. */
#pragma once

#include "report/report.h"

struct binary_row {
    const char *name;
    struct cost cost;

    /* Each of these is NULL where there is nothing to say. */
    const char *recorded_path;
    const char *build_id;
    const char *file; /* the one that gave the names: a binary, a perf map or kallsyms */
    const char *debug_file;
    const char *problem;
    const char *advice;

    bool has_binary;
    bool is_named_by_profile;
};

struct binaries_report {
    struct report report;
    VECTOR(struct binary_row) rows; /* heaviest first */
};

/* Ignores the query's filters and base. */
MUST_CHECK struct error *binaries_report_create(struct report **report, struct query query);
