/* libiberty's demanglers, kept from what a short symbol can make them do: a reference to an earlier
 * part doubles the work, and a few dozen of those would never end. */
#pragma once

#include "base/buffer.h"

/* Fills an empty buffer, given DMGL_* options. Fails on what is no symbol, or is past a limit. */
bool run_demanglers(const char *symbol, int options, struct buffer *text);
