/* MiniDebugInfo: the symbols that .dynsym lacks, as a small ELF file packed into a section. */
#pragma once

#include "symbolize/elf/elf_file.h"

/* The inner file, which the caller closes; NULL if there is none. */
struct elf_file *mini_debug_info_open(const struct elf_file *file);
