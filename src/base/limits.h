/* What pexplore refuses. share/doc/limits.md states the same figures to users. */
#pragma once

#include <stdint.h>

#define LIMIT_INFLATED_BYTES (UINT64_C(4) << 30)
#define LIMIT_STACK_DEPTH 1000000U
#define LIMIT_EXPANDED_FRAMES 200000000U /* in all the stacks that a call tree stands for */
#define LIMIT_NAME_BYTES (1U << 20)
#define LIMIT_SAMPLE_TYPES 1024U
#define LIMIT_PATTERN_STEPS 10000000U
#define LIMIT_SCRIPT_NESTING 16U
