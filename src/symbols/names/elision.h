#pragma once

#include "symbolize/names/elision.h"
#include "symbols/old_names.h"
