/* Opens each file as soon as a process has mapped it. It then gives the right names to the end of
 * the recording, even if it is rebuilt or deleted meanwhile. */
#pragma once

#include "profile/builder.h"
#include "symbolize/elf/elf_store.h"

/* Ready once it has its `store` and `start`. */
struct kept_files {
    struct elf_store *store;
    struct timespec start; /* of the recording, on the clock of files */
    uint64_t copied_bytes;
};

/* The file that is mapped there, which the store then lists under the mapping's path. NULL if it is
 * no ELF file, or is gone already. */
const struct elf_file *kept_files_open(struct kept_files *files,
                                       const struct mapping_description *mapping);
