#include "symbols/stacks/frame_roles.h"

#include "base/path.h"
#include "symbols/code/call_site.h"

static bool is_trampoline(const struct place *place)
{
    if (place->name && (strings_equal(place->name, "__restore_rt") ||
                        strings_equal(place->name, "__kernel_rt_sigreturn")))
        return true;
    /* No call precedes a trampoline, so the byte before it belongs to some other code. */
    bool is_inside_function =
        place->name && place->symbol && place->address + 1 < place->symbol->end;
    return place->binary && !is_inside_function &&
           is_signal_trampoline(place->binary, place->address + 1);
}

static bool is_profiler(const struct tracer *tracer, uint32_t location, const char *name)
{
    const char *path = recording_string(tracer->recording, module_at(tracer, location)->path);
    if (string_starts_with(path_base_name(path), "libprofiler.so") ||
        string_starts_with(path_base_name(path), "libtcmalloc_and_profiler.so"))
        return true;
    return name && ((strstr(name, "CpuProfiler") && strstr(name, "prof_handler")) ||
                    (strstr(name, "ProfileHandler") && strstr(name, "SignalHandler")));
}

enum frame_role find_frame_role(struct tracer *tracer, uint32_t location)
{
    const struct place *place = place_of(tracer->places, location);
    bool is_return = recording_location(tracer->recording, location)->flags & LOCATION_RETURN;
    enum frame_role role = ROLE_ORDINARY;
    if (place->leaf_class == LEAF_UNMAPPED)
        role = ROLE_UNMAPPED;
    else if (module_at(tracer, location)->kind == MODULE_KERNEL)
        role = ROLE_KERNEL;
    else if (is_return && is_trampoline(place))
        role = ROLE_TRAMPOLINE;
    else if (is_return && is_profiler(tracer, location, place->name))
        role = ROLE_PROFILER;
    vector_extend(&tracer->cache->roles, tracer->recording->locations.count);
    tracer->cache->roles.items[location] = (uint8_t)role;
    return role;
}

/* The instruction that a signal interrupted, which was mistaken for a return address. */
static uint32_t as_interrupted(struct tracer *tracer, uint32_t id)
{
    struct location location = *recording_location(tracer->recording, id);
    if (!(location.flags & LOCATION_RETURN))
        return id;
    location.offset++;
    location.flags &= ~(uint64_t)LOCATION_RETURN;
    return recording_intern_location(tracer->recording, location);
}

void drop_signal_frames(struct tracer *tracer)
{
    /* A walk along frame pointers passes over the interrupted instruction. */
    bool lists_interrupted = tracer->input->facts.has_handler_frames;
    uint32_t *frames = tracer->frames.items;
    size_t kept = 1;
    for (size_t i = 1; i < tracer->frames.count; i++) {
        if (frame_role_of(tracer, frames[i]) != ROLE_TRAMPOLINE) {
            frames[kept++] = frames[i];
            continue;
        }
        if (!lists_interrupted)
            continue;
        while (kept > 1 && frame_role_of(tracer, frames[kept - 1]) == ROLE_PROFILER)
            kept--;
        if (i + 1 == tracer->frames.count)
            break;
        uint32_t interrupted = as_interrupted(tracer, frames[++i]);
        if (kept > 1 || interrupted != frames[0])
            frames[kept++] = interrupted;
    }
    tracer->frames.count = kept;
}
