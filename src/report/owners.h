/* What was taken for whose code, for `info`. */
#pragma once

#include "report/report.h"

enum { MOST_OWNER_EVIDENCE = 5 };

struct owner_row {
    const char *name;
    int64_t flat;
    /* The folders, modules and names that tell, with the costliest first. */
    const char *evidence[MOST_OWNER_EVIDENCE];
    size_t evidence_count;
    bool has_more_evidence;
};

struct owner_rows {
    struct owner_row items[OWNER_COUNT];
    size_t count;
};

/* Opens the report's view, without the query's filters and base, and adds a row for each owner
 * that has code in some stack. */
MUST_CHECK struct error *report_add_owners(struct report *report, struct query query,
                                           struct owner_rows *rows);
