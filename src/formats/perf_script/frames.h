/* The frames of a sample in the output of `perf script`: "address symbol+0xoffset (object)". */
#pragma once

#include "profile/builder.h"

struct script_frame {
    struct location location;
    uint32_t id; /* of `location`, or NO_ID if that is not interned yet */
    bool is_inlined;
    bool has_object;
    bool is_cookie; /* not a real frame: location.offset is the cookie of a deferred call chain */
};

/* A zeroed one, with `builder` set, is ready. */
struct script_frames {
    struct recording_builder *builder;
    VECTOR(struct script_frame) chain; /* of the current sample, leaf first */

    /* Most lines occur again and again, and are parsed once. */
    struct blob_pool lines;
    /* parsed[id - 1] is the frame for the line with that id in `lines`. */
    VECTOR(struct script_frame) parsed;

    VECTOR(struct given_frame) inline_chain;
    id_vector locations;
};

/* Whether the line starts with an address, as a frame does. */
bool script_frame_starts(struct slice line);

/* Appends to the chain. Fails if the line is no frame. */
bool script_frames_add(struct script_frames *frames, struct slice line);

/* Gives the latest frame the "file:line" that -F +srcline prints below it. Fails if the line is not
 * of that kind. */
bool script_frames_add_source(struct script_frames *frames, struct slice line);

/* Removes the cookie that the chain ends in. Fails if there is none. */
bool script_frames_take_cookie(struct script_frames *frames, uint64_t *cookie);

/* Empties the chain, and gives its locations, which last until the next call. */
struct id_list script_frames_take(struct script_frames *frames);

void script_frames_deinit(struct script_frames *frames);
