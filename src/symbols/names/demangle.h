#pragma once

#include "symbolize/names/demangle.h"
#include "symbols/old_names.h"
