/* A former name of view.h, until its last user has moved. */
#pragma once

#include "analysis/view/view.h"
