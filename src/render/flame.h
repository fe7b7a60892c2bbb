/* The narrowest bar that each flame renderer draws, as a fraction of the whole width. A call tree
 * that is made for one of them needs no lighter nodes. */
#pragma once

#include "render/output.h"

double flame_least_fraction(const struct output *output);
double flame_svg_least_fraction(void);
