/* The colours of pictures. */
#pragma once

#include <stdint.h>

struct color {
    uint8_t red, green, blue;
};

/* A colour that goes from grey at a share of 0 to red at 1, and to green at -1. A `strength` below
 * 1 makes it paler, for a background. */
struct color color_of_share(double share, double strength);

/* A warm colour that stays the same for a name. */
struct color color_of_name(const char *name);

/* A cool, pale one, for the code of libraries. */
struct color color_of_library_name(const char *name);

/* A background: grey for 0, red for growth and green for a fall, and strongest at 1 and -1. */
struct color color_of_change(double share);

/* As 0xRRGGBB. */
unsigned color_code(struct color color);

/* The index of the nearest among a terminal's 256 colours. */
unsigned color_index(struct color color);
