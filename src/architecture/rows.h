/* The rows of the table that have a file of their own. */
#pragma once

#include "architecture/architecture.h"

#ifdef HAVE_CAPSTONE
#include <capstone/capstone.h>
#define CAPSTONE(architecture, mode)                                                               \
    .capstone_architecture = (architecture), .capstone_mode = (unsigned)(mode)
#else
#define CAPSTONE(architecture, mode) .capstone_mode = 0
#endif

/* A slice of machine code, which may hold NULs, from a string literal. */
#define MACHINE_CODE(bytes) bytes, sizeof(bytes) - 1

extern const struct architecture x86_64_architecture;
extern const struct architecture i386_architecture;
extern const struct architecture arm64_architecture;
