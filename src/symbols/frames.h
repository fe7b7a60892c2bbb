#pragma once

#include "resolve/resolution.h"
#include "symbols/old_names.h"
