#include "resolve/resolution.h"

#include "base/memory.h"

struct resolution *resolution_create(struct recording *recording,
                                     const struct symbol_settings *settings)
{
    struct resolution *resolution = NEW(struct resolution);
    resolution->recording = recording;
    resolution->settings = *settings;
    resolution->settings.binary_path = string_copy(settings->binary_path);
    resolution->settings.sysroot = string_copy(settings->sysroot);
    resolution->settings.kallsyms = string_copy(settings->kallsyms);
    resolution->locations = locations_create(recording, &resolution->settings);
    resolution->check_cache = check_cache_create();
    return resolution;
}

void resolution_destroy(struct resolution *resolution)
{
    if (!resolution)
        return;
    for (size_t depth = 0; depth < FRAME_DEPTH_COUNT; depth++)
        frames_destroy(resolution->frames[depth]);
    vector_foreach (traces, &resolution->checked_stacks)
        checked_stacks_deinit(traces);
    vector_deinit(&resolution->checked_stacks);
    check_cache_destroy(resolution->check_cache);
    locations_destroy(resolution->locations);
    free((char *)resolution->settings.binary_path);
    free((char *)resolution->settings.sysroot);
    free((char *)resolution->settings.kallsyms);
    free(resolution);
}

bool resolution_has_settings(const struct resolution *resolution,
                             const struct symbol_settings *settings)
{
    const struct symbol_settings *own = &resolution->settings;
    return strings_equal(own->binary_path, settings->binary_path) &&
           strings_equal(own->sysroot, settings->sysroot) &&
           strings_equal(own->kallsyms, settings->kallsyms) &&
           own->symbolize == settings->symbolize && own->debuginfod == settings->debuginfod &&
           own->cache == settings->cache && own->repair == settings->repair;
}

static struct error *complete_traces(struct resolution *resolution)
{
    const struct recording *recording = resolution->recording;
    while (resolution->checked_stacks.count < recording->inputs.count) {
        struct checked_stacks traces = {0};
        TRY(checked_stacks_init(&traces, resolution->locations, resolution->check_cache,
                                recording->inputs.items[resolution->checked_stacks.count]));
        vector_push(&resolution->checked_stacks, traces);
    }
    locations_update(resolution->locations);
    return NULL;
}

static bool has_binaries(const struct locations *locations)
{
    vector_foreach (place, &locations->by_location) {
        if (place->binary)
            return true;
    }
    return false;
}

struct error *resolution_frames(struct resolution *resolution, enum frame_depth depth,
                                struct frames **frames)
{
    TRY(complete_traces(resolution));
    if (!has_binaries(resolution->locations))
        depth = FRAMES_WITH_INLINES; /* both are alike, so make only one */
    if (!resolution->frames[depth])
        TRY(frames_create(resolution->locations, resolution->checked_stacks.items, depth,
                          &resolution->frames[depth]));
    *frames = resolution->frames[depth];
    return NULL;
}
