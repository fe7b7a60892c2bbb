/* Calls that a profiler which counts them may have missed. */
#pragma once

#include "analysis/view/view.h"

bool may_lack_calls(const struct view *view, const struct input *input);
