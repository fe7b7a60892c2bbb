/* The functions that a file offers to the dynamic linker, by name. */
#pragma once

#include "base/id_table.h"
#include "symbolize/elf/elf_file.h"

struct exported_function {
    const char *name;
    uint64_t address;
    bool is_ifunc; /* the address is that of a resolver, which picks the function at run time */
    uint32_t next_version; /* the index of another of this name, or NO_ID */
};

typedef VECTOR(struct exported_function) export_vector;

/* Points into its file. A zeroed one is empty. */
struct exports {
    export_vector functions;
    struct id_table first_of_name;
};

void exports_read(const struct elf_file *file, struct exports *exports);

/* Appends every version of the name. */
void exports_find(const struct exports *exports, struct slice name, export_vector *found);

void exports_deinit(struct exports *exports);
