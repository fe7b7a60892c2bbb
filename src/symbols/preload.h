/* The kernel takes as long to list its symbols as a large binary takes to read. */
#pragma once

#include "symbols/places.h"

/* Reads both side by side, if the locations that have no place yet need both. */
void places_preload(struct places *places);
