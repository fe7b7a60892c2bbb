/* The kernel takes as long to list its symbols as a large binary takes to read. */
#pragma once

#include "resolve/locations/locations.h"

/* Reads both side by side, if the locations that have no place yet need both. */
void locations_preload(struct locations *locations);
