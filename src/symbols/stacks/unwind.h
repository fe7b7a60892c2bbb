/* Unwinds a copy of an x86-64 stack. */
#pragma once

#include "profile/stack_copies.h"
#include "symbols/stacks/tracer.h"

/* Appends the frames to tracer->frames, and tells how the walk ended. */
enum stack_fault unwind_copy(struct tracer *tracer, const struct stack_copy *copy);
