/* The text of /proc/PID/maps, and its variants, as gperftools' formats carry it. */
#pragma once

#include "formats/format.h"
#include "profile/address_space.h"

/* Fills an empty space with the executable mappings of `text`, skipping other lines. Without any,
 * the whole space becomes one nameless module of ELF addresses, for a binary that is named. */
void memory_map_read(struct reading *reading, struct slice text, struct address_space *space);
