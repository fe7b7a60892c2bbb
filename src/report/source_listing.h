/* The source of some functions, with the cost of each line, for `list`. */
#pragma once

#include "report/listing.h"

struct source_row {
    uint32_t line; /* 0 if unknown */
    int64_t flat;
    int64_t cum;
    struct slice text; /* empty if the file was not found */
};

/* A function's lines in one file. A macro or an #include can spread it over several. */
struct source_section {
    const char *recorded_path; /* empty if unknown */
    const char *found_path;    /* or NULL */
    const char *problem;       /* why the lines are missing or may be wrong; or NULL */
    bool is_declared_here;
    VECTOR(struct source_row) rows;
};

struct source_function {
    struct function_row function;
    const char *file; /* where it is declared; or NULL */
    VECTOR(struct source_section) sections;
};

struct source_listing_report {
    struct report report;
    VECTOR(struct source_function) functions;
    struct listing listing; /* it owns the text of the rows */
};

MUST_CHECK struct error *source_listing_report_create(struct report **report, struct query query,
                                                      struct listing_settings settings);
