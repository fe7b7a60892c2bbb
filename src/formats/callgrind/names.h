/* The names in a callgrind file. Each may have an alias, "(n)", and a function's may have suffixes
 * for its level of recursion and its callers: "f'2", "f'main". */
#pragma once

#include "base/id_map.h"
#include "profile/builder.h"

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
bool alias_table_read(struct alias_table *table, struct recording_builder *builder,
                      struct slice text, struct callgrind_name *name);

void alias_table_deinit(struct alias_table *table);
