/* The text of /proc/PID/maps, and its variants, as gperftools' formats carry it. */
#pragma once

#include "formats/format.h"
#include "profile/address_space.h"

/* Adds the executable mappings of `text`, and skips every line that is none. Without any, the
 * whole space becomes one nameless module of ELF addresses, for a binary that the user names. */
void memory_map_read(struct reading *reading, struct slice text, struct address_space *space);
