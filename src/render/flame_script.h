/* The JavaScript with which a flame graph's SVG zooms and searches. */
#pragma once

/* In pieces, ended by NULL, as C limits the length of a string. */
extern const char *const flame_script[];
