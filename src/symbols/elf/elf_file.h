#pragma once

#include "symbolize/elf/elf_file.h"
#include "symbols/old_names.h"
