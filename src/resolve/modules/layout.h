/* Holding what a profile says of a module's place in memory against a file's segments. */
#pragma once

#include "profile/recording.h"
#include "symbolize/elf/elf_file.h"

/* Whether a file offset, or an ELF address, lies on a page of code. */
bool layout_is_executable(const struct elf_file *file, uint64_t position, bool is_address);

/* These give an objection that the caller frees, or NULL. */
char *layout_check_mapping(const struct elf_file *file, const struct module *module);
char *layout_check_histogram(const struct elf_file *file, const struct module *module);

/* Gives the code segment of a debug file the offset that it had in the binary. Fails unless the
 * module's mapping has just that segment's size. */
bool layout_infer_offset(struct elf_file *file, const struct module *module);
