#pragma once

#include "symbolize/binary.h"
#include "symbols/old_names.h"
