#pragma once

#include "symbolize/symbols/kallsyms.h"
#include "symbols/old_names.h"
