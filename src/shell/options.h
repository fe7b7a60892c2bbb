/* The options: a typed struct and its table, both made from option_list.h. */
#pragma once

#include "analysis/graph/ranking.h"
#include "analysis/view/view_settings.h"
#include "base/nearest.h"

typedef bool option_boolean;
typedef int option_choice;
typedef int64_t option_count;     /* negative for auto */
typedef double option_number;     /* from 0 to 1 */
typedef double option_divisor;    /* positive */
typedef double option_percentage; /* negative if unset */
typedef int64_t option_duration;  /* nanoseconds; 0 if unset */
typedef const char *option_text;
typedef const char *option_pattern;
typedef const char *option_unit;

enum option_id {
#define OPTION(name, ...) OPTION_##name,
#include "shell/option_list.h"
#undef OPTION
    OPTION_COUNT,
};

/* Plain data, so a copy can be changed for one command. Its strings live in the pool that
 * option_set was given. */
struct options { /* NOLINT(clang-analyzer-optin.performance.Padding): in the order of the list */
#define OPTION(name, type, ...) option_##type name;
#include "shell/option_list.h"
#undef OPTION
    const char *spelt[OPTION_COUNT]; /* each value as text */
};

enum report_format { FORMAT_TEXT, FORMAT_JSON };

enum option_group {
    GROUP_FILTERS,
    GROUP_LABELS,
    GROUP_NAMES,
    GROUP_VALUES,
    GROUP_LAYOUT,
    GROUP_CHECKS,
    GROUP_SETUP,
    OPTION_GROUP_COUNT,
};

enum option_type {
    OPTION_TYPE_boolean,
    OPTION_TYPE_choice,
    OPTION_TYPE_count,
    OPTION_TYPE_number,
    OPTION_TYPE_divisor,
    OPTION_TYPE_percentage,
    OPTION_TYPE_duration,
    OPTION_TYPE_text,
    OPTION_TYPE_pattern,
    OPTION_TYPE_unit,
};

struct option {
    const char *name;
    const char *default_value;
    const char *example;
    const char *choices; /* between spaces */
    const char *help;
    size_t offset;
    enum option_type type;
    enum option_group group;
};

extern const struct option option_table[OPTION_COUNT];
extern const char *const option_group_names[OPTION_GROUP_COUNT];

/* NULL if there is none. */
const struct option *option_find(const char *name);

/* The option for which a word alone is a value, as `cum` is for sort; or NULL. */
const struct option *option_with_bare_choice(const char *word);

/* What it takes, for help: "on|off", "PATTERN". The caller frees it. */
char *option_usage(const struct option *option);

/* An empty value means the default. On failure the options are as they were. */
MUST_CHECK struct error *option_set(struct options *options, struct blob_pool *strings,
                                    const struct option *option, const char *value);
void option_reset(struct options *options, const struct option *option);
void options_init(struct options *options);

/* Takes on/off and pprof's spellings. */
bool boolean_parse(const char *text, bool *value);

struct view_settings options_for_view(const struct options *options);
struct view_settings options_for_export(const struct options *options);

/* `usual_count` stands in for nodecount=auto. */
struct trim_settings options_for_trimming(const struct options *options, size_t usual_count);
