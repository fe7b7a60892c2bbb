/* All that binaries add to a recording: places, then traces, then frames. It is derived, stage by
 * stage as reports need it, and is thrown away when the inputs or the settings change. */
#pragma once

#include "symbols/frames.h"

struct resolution {
    struct recording *recording;
    struct symbol_settings settings; /* with strings of its own */
    struct places *places;
    struct trace_cache *trace_cache;
    VECTOR(struct traces) traces; /* by input */
    struct frames *frames[FRAME_DEPTH_COUNT];
};

/* Does no work yet. The recording must outlive it, and gain no input meanwhile. */
struct resolution *resolution_create(struct recording *recording,
                                     const struct symbol_settings *settings);
void resolution_destroy(struct resolution *resolution);

bool resolution_has_settings(const struct resolution *resolution,
                             const struct symbol_settings *settings);

/* Also completes the places and traces. Fails only when interrupted, and can then be asked again.
 */
MUST_CHECK struct error *resolution_frames(struct resolution *resolution, enum frame_depth depth,
                                           struct frames **frames);
