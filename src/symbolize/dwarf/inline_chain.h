/* From an address to its chain of inlined functions. */
#pragma once

#include "symbolize/symbols/source_frame.h"

struct debug_info;

/* Adds the frames at the address, innermost first. Their strings live as long as `info`. */
void inline_chain_read(struct debug_info *info, uint64_t address, enum source_detail detail,
                       source_frame_vector *frames);
