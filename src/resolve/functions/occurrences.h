/* Which candidates for functions meet in which input. */
#pragma once

#include "resolve/functions/collisions.h"
#include "resolve/functions/frames.h"

/* Lists where the candidates with namesakes occur, and sets frames->longest_forms.
 * The frames still hold candidates in place of functions. */
void find_meetings(struct frames *frames, const struct checked_stacks *traces,
                   occurrence_vector *occurrences);
