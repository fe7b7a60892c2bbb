#pragma once

#include "symbolize/source/source_files.h"
#include "symbols/old_names.h"
