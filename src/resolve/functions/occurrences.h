/* Which definitions occur in which input. Two functions of one name are told apart only if some
 * input has both. */
#pragma once

#include "resolve/functions/collisions.h"
#include "resolve/functions/frames.h"

/* Lists the occurrences of the definitions that share their name with another, and sets
 * frames->longest_forms. The frames must still hold definitions in place of functions. */
void find_occurrences(struct frames *frames, const struct stack_table *stacks,
                      const struct checked_stacks *checked, occurrence_vector *occurrences);
