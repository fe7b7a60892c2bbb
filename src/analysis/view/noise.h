/* How much a value would vary from run to run, just because it was sampled. */
#pragma once

#include "analysis/view/view.h"

/* The variance of the value of one of the view's samples, or NAN if that is unknown. */
double variance_of_sample(const struct view *view, size_t index);
