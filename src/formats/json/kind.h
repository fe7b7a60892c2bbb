/* Which profiler's JSON a file is. */
#pragma once

#include "base/slice.h"

enum json_kind {
    JSON_OTHER,
    JSON_SPEEDSCOPE,
    JSON_CPU_PROFILE,
    JSON_HEAP_PROFILE,
    JSON_TRACE,
    JSON_FIREFOX,
    JSON_DHAT,
};

/* Goes by the first key at the top level that only one kind has. */
enum json_kind json_kind_of(struct slice bytes);
