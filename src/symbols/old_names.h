/* The former names of what has moved to symbolize and resolve, until their users have followed. */
#pragma once

#include "resolve/resolution.h"

#define source_chain inline_chain
#define binary_source_frames binary_inline_chains
#define is_lump is_catch_all
#define places locations
#define place location_symbol
#define traces checked_stacks
#define place_of locations_symbol
#define places_name_source locations_name_source
#define places_module_name locations_module_name
#define places_address locations_address
