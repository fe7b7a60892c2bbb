#pragma once

#include "symbolize/symbols/perf_map.h"
#include "symbols/old_names.h"
