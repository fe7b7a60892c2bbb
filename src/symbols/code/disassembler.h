#pragma once

#include "symbolize/code/disassembler.h"
#include "symbols/old_names.h"
