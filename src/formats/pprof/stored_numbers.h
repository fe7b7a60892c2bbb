/* The numbers under which an export stores enumerations. They never change, whatever becomes of the
 * enumerations. An unknown number, as a later release may write, is read as a neutral member, such
 * as PRODUCER_UNKNOWN. */
#pragma once

#include "profile/facts.h"
#include "profile/leaf_class.h"
#include "profile/module.h"
#include "profile/stack_fault.h"

#define DECLARE_STORED(type)                                                                       \
    uint64_t type##_to_stored(enum type member);                                                   \
    enum type type##_from_stored(uint64_t number)

DECLARE_STORED(stack_fault);
DECLARE_STORED(leaf_class);
DECLARE_STORED(producer);
DECLARE_STORED(stack_source);
DECLARE_STORED(module_kind);
DECLARE_STORED(offset_kind);

#undef DECLARE_STORED
