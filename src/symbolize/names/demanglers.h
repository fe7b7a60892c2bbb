/* libiberty's demanglers, with limits on their time and output. Each back reference in a symbol can
 * double the work, so a short symbol with a few dozen of them would never finish. */
#pragma once

#include "base/buffer.h"

/* Fills an empty buffer, given DMGL_* options. Fails on what is no symbol, or is past a limit. */
bool run_demanglers(const char *symbol, int options, struct buffer *text);
