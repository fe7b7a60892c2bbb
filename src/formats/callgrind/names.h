/* The names in a callgrind file: their "(n)" aliases, and the suffixes of a function's contexts. */
#pragma once

#include "base/id_map.h"
#include "profile/recording.h"

struct callgrind_name {
    uint32_t text; /* a string; of a function, without the "'2" and "'caller" suffixes */
    bool reenters; /* the suffix was that of a level of recursion above the first */
};

/* Objects, files and functions have one each. A zeroed one is empty and ready. */
struct alias_table {
    struct id_map numbers; /* to indexes into `names` */
    VECTOR(struct callgrind_name) names;
    bool has_suffixes;
};

/* Reads "(n) name", which defines an alias, "(n)" or "name". Fails on an undefined alias. */
bool alias_table_read(struct alias_table *table, struct recording *recording, struct slice text,
                      struct callgrind_name *name);

void alias_table_deinit(struct alias_table *table);
