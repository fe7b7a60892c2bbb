/* Inferring the depth limit of a profiler that states none, from stacks that pile up at one depth.
 */
#pragma once

#include "resolve/stacks/checker.h"

/* 0 unless there is good evidence of a limit. */
uint32_t infer_depth_limit(struct checker *checker);
