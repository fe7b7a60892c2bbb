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

/* Adds a mapping in place of whatever it overlaps. */
void address_space_map(struct address_space *space, struct mapping mapping);

/* Whether the mapping would give another meaning to an address that is mapped already. */
bool address_space_conflicts(const struct address_space *space, struct mapping mapping);

/* NULL if nothing is mapped there. */
const struct mapping *address_space_find(const struct address_space *space, uint64_t address);

/* Turns a runtime address into a location with these flags. With LOCATION_RETURN among them, the
 * address is moved back into the call. Fails if nothing is mapped there, and the location is then
 * the runtime address in module 0. */
bool address_space_translate(const struct address_space *space, uint64_t address, unsigned flags,
                             struct location *location);

void address_space_deinit(struct address_space *space);
