/* The names in a callgrind file. Each may have an alias, "(n)", and a function's may have suffixes
 * for its level of recursion and its callers: "f'2", "f'main". */
#pragma once

#include "base/id_map.h"
#include "profile/builder.h"

struct callgrind_name {
    uint32_t text; /* a string; of a function, without the "'2" and "'caller" suffixes */
    bool reenters; /* it had a recursion suffix of 2 or more, as in "f'2" */
};

/* Maps each alias "(n)" to its name. Objects, files and functions have separate tables. A zeroed
 * one is empty and ready. */
struct alias_table {
    struct id_map numbers; /* to indexes into `names` */
    VECTOR(struct callgrind_name) names;
    bool has_suffixes;
};

/* Reads "(n) name", which defines an alias, "(n)" or "name". Fails on an undefined alias. */
bool alias_table_read(struct alias_table *table, struct recording_builder *builder,
                      struct slice text, struct callgrind_name *name);

void alias_table_deinit(struct alias_table *table);
