/* Whether a program's code can make the calls that a gmon.out counts. The range of its text cannot
 * tell that, as a program that was rebuilt with its functions in another order has the same. */
#pragma once

#include "resolve/modules/fit.h"

struct fit check_arcs(const struct recording *recording, const struct input *input,
                      struct binary *binary);
