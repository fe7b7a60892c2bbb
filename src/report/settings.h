/* The value of each option, for `options`. */
#pragma once

#include "report/report.h"

/* The strings are borrowed. An empty value is unset. */
struct setting_row {
    const char *name;
    const char *value;
    const char *default_value;
};

/* Only the shell knows the options, so the command fills this in itself. */
struct settings_report {
    struct report report;
    struct setting_row *rows;
    size_t row_count;
};
