/* The executable mappings of one process, which turn its addresses into locations. */
#pragma once

#include "profile/recording.h"

struct mapping {
    uint64_t start;
    uint64_t end;
    uint64_t offset; /* the module's offset at `start` */
    uint32_t module;
};

/* A zeroed one is empty and ready. */
struct address_space {
    VECTOR(struct mapping) mappings; /* ascending and disjoint */
};

/* What a memory map, or a profile's table of mappings, says about one range. */
struct mapping_description {
    uint64_t start;
    uint64_t end;
    uint64_t file_offset;
    uint64_t inode;
    uint32_t pid;
    struct slice path;
    struct slice build_id; /* hexadecimal */
};

/* What is mapped under the name that the kernel gives a mapping. */
enum module_kind module_kind_of_path(struct slice path);

/* Whether the module is a file, and by its name no shared library. */
bool module_is_program(const struct recording *recording, uint32_t id);

/* Tells from the path what is mapped (a file, anonymous memory, the vDSO) and interns its module.
 * The first file that is no shared library becomes the input's main module. */
struct mapping mapping_from_description(struct recording *recording, struct input *input,
                                        const struct mapping_description *description);

/* Adds a mapping in place of whatever it overlaps. */
void address_space_map(struct address_space *space, struct mapping mapping);

/* Whether the mapping would give another meaning to an address that is mapped already. */
bool address_space_conflicts(const struct address_space *space, struct mapping mapping);

/* NULL if nothing is mapped there. */
const struct mapping *address_space_find(const struct address_space *space, uint64_t address);

/* The location of a runtime address. With LOCATION_RETURN among the flags, it is moved back into
 * the call. An address in no mapping gets the input's MODULE_UNMAPPED module. */
uint32_t address_space_locate(const struct address_space *space, struct recording *recording,
                              struct input *input, uint64_t address, unsigned flags);

void address_space_deinit(struct address_space *space);
