/* Unwinds a copy of an x86-64 stack. */
#pragma once

#include "profile/stack_copies.h"
#include "resolve/stacks/checker.h"

bool can_unwind(const struct checker *checker, const struct stack_copy *copy);

/* While the kernel loads a program, the user registers are still those of the previous one. */
bool is_of_previous_program(const struct checker *checker, const struct stack_copy *copy);

/* Appends the frames to checker->frames, and tells how the walk ended. */
enum stack_fault unwind_copy(struct checker *checker, const struct stack_copy *copy);
