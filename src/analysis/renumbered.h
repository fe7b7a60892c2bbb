/* Functions that only a number tells apart (a lambda's line, an anonymous function's, a Rust hash)
 * get other numbers in another build, and would seem to have vanished and appeared. */
#pragma once

#include "analysis/comparison.h"

/* Where `rows` have such functions of one name on the base's side only, and others on the new side
 * only, gives them all one node, named without the numbers. Returns whether there were any. */
bool view_join_renumbered(struct view *view, const comparison *rows);
