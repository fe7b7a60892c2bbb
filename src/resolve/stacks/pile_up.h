/* The depth limit of a profiler that states none, told from the stacks that pile up against it. */
#pragma once

#include "resolve/stacks/checker.h"

/* 0 unless there is good evidence of a limit. */
uint32_t infer_depth_limit(struct checker *checker);
