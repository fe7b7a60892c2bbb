/* Which mentions of functions in a callgrind file mean the same function.
 *
 * A function is a name in an object. The file that comes with a mention is weak evidence:
 * producers leave it out of calls, and some state the file of inlined code. So it tells namesakes
 * apart only where each of them is both defined in its file and called there. */
#pragma once

#include "formats/format.h"

/* Strings of the recording. */
struct mention {
    uint32_t name;
    uint32_t object;
    uint32_t file;
};

enum mention_flags {
    MENTION_DEFINES = 1 << 0,
    MENTION_CALLS = 1 << 1,
    MENTION_STATES_OBJECT = 1 << 2, /* a call named the object, and did not leave it implied */
};

struct mention_meaning {
    unsigned flags;
    uint32_t function; /* a given function, once resolved */
    uint32_t module;   /* likewise */
};

/* A zeroed one is empty and ready. */
struct mentions {
    KEY_POOL(struct mention) keys;
    VECTOR(struct mention_meaning) meanings;
};

/* Gives the mention's index in `meanings`. */
uint32_t mentions_add(struct mentions *mentions, struct mention mention, unsigned flags);

/* Fills in each meaning, once all mentions are known. */
void mentions_resolve(struct mentions *mentions, struct reading *reading, enum offset_kind offsets);

void mentions_deinit(struct mentions *mentions);
