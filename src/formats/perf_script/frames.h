/* The frames of a sample in the output of `perf script`: "address symbol+0xoffset (object)". */
#pragma once

#include "formats/format.h"

struct script_frame {
    struct location place;
    uint32_t location; /* of `place`, or NO_ID if that is not interned */
    bool is_inlined;
    bool has_object;
};

/* A zeroed one, with `reading` set, is ready. */
struct script_frames {
    struct reading *reading;
    VECTOR(struct script_frame) chain; /* of the sample at hand, leaf first */

    /* Most lines occur again and again, and are parsed once. */
    struct blob_pool lines;
    VECTOR(struct script_frame) parsed; /* by line - 1 */

    VECTOR(struct given_frame) inline_chain;
    id_vector locations;
};

bool script_frame_starts(struct slice line);

/* Appends to the chain. Fails if the line is no frame. */
bool script_frames_add(struct script_frames *frames, struct slice line);

/* Applies to the latest frame what -F +srcline prints below it. Fails on any other line. */
bool script_frames_add_source(struct script_frames *frames, struct slice line);

/* Empties the chain, and gives its locations, which last until the next call. */
struct id_list script_frames_take(struct script_frames *frames);

void script_frames_deinit(struct script_frames *frames);
