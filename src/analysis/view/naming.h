/* What functions are called in reports, and which of them count as one. */
#pragma once

#include "symbols/frames.h"

enum name_style { NAMES_AUTO, NAMES_FULL, NAMES_MANGLED };

struct naming_settings {
    bool templates; /* keep instances apart */
    bool overloads; /* keep functions that share a name apart */
    enum name_style style;
};

/* One function, or several that the settings merge. */
struct function_group {
    const char *name;      /* differs from that of every other group */
    const char *full_name; /* without a qualifier, and only as full as all its members share */
    uint32_t function;     /* its first member */
};

struct naming {
    uint32_t *group_of; /* by function */
    VECTOR(struct function_group) groups;
    bool merges; /* some group has several members */
    struct arena text;
};

void naming_init(struct naming *naming, const struct frames *frames,
                 struct naming_settings settings);
void naming_deinit(struct naming *naming);
