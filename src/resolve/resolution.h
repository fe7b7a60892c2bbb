/* All that binaries add to a recording: locations, then traces, then frames. It is derived, stage
 * by stage as reports need it, and is thrown away when the inputs or the settings change. */
#pragma once

#include "resolve/functions/frames.h"

struct resolution {
    struct recording *recording;
    struct symbol_settings settings; /* with strings of its own */
    struct locations *locations;
    struct check_cache *check_cache;
    VECTOR(struct checked_stacks) checked_stacks; /* by input */
    struct frames *frames[FRAME_DEPTH_COUNT];
};

/* Does no work yet. The recording must outlive it, and gain no input meanwhile. */
struct resolution *resolution_create(struct recording *recording,
                                     const struct symbol_settings *settings);
void resolution_destroy(struct resolution *resolution);

bool resolution_has_settings(const struct resolution *resolution,
                             const struct symbol_settings *settings);

/* Also completes the locations and traces. Fails only when interrupted, and can then be asked
 * again.
 */
MUST_CHECK struct error *resolution_frames(struct resolution *resolution, enum frame_depth depth,
                                           struct frames **frames);

/* What follows is good once resolution_frames has succeeded. */

/* Of the input with this index in the recording. */
static inline const struct checked_stacks *resolution_stacks(const struct resolution *resolution,
                                                             uint32_t input)
{
    return &resolution->checked_stacks.items[input];
}

static inline struct id_list resolution_stack(const struct resolution *resolution, uint32_t id)
{
    return recording_stack(resolution->recording, id);
}

static inline size_t resolution_stack_count(const struct resolution *resolution)
{
    return blob_pool_count(&resolution->recording->stacks);
}

static inline const struct location *resolution_location(const struct resolution *resolution,
                                                         uint32_t id)
{
    return recording_location(resolution->recording, id);
}

static inline const struct module *resolution_module(const struct resolution *resolution,
                                                     uint32_t id)
{
    return recording_module(resolution->recording, id);
}

static inline const struct location_symbol *resolution_symbol(const struct resolution *resolution,
                                                              uint32_t location)
{
    return locations_symbol(resolution->locations, location);
}

static inline uint64_t resolution_address(const struct resolution *resolution, uint32_t location)
{
    return locations_address(resolution->locations, location);
}

static inline uint64_t resolution_runtime_address(const struct resolution *resolution,
                                                  uint32_t location)
{
    return recording_address(resolution->recording, location);
}

static inline struct name_source resolution_name_source(const struct resolution *resolution,
                                                        uint32_t module)
{
    return locations_name_source(resolution->locations, module);
}

static inline const char *resolution_module_name(const struct resolution *resolution,
                                                 uint32_t module)
{
    return locations_module_name(resolution->locations, module);
}

static inline struct binary *resolution_locate(const struct resolution *resolution,
                                               const struct location *location, uint64_t *address)
{
    return module_files_locate(resolution->locations->files, location, address);
}

static inline const char *resolution_why_unused(const struct resolution *resolution, size_t index)
{
    return module_files_why_unused(resolution->locations->files, index);
}
