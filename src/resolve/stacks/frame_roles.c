#include "resolve/stacks/frame_roles.h"

#include "base/path.h"
#include "symbolize/code/call_site.h"

static bool is_trampoline(const struct location_symbol *at)
{
    if (at->name && (strings_equal(at->name, "__restore_rt") ||
                     strings_equal(at->name, "__kernel_rt_sigreturn")))
        return true;
    /* `at->address` is one byte before the return address. No call precedes a trampoline, so if the
     * return address is in the middle of a function, the code need not be inspected. */
    bool is_inside_function = at->name && at->symbol && at->address + 1 < at->symbol->end;
    return at->binary && !is_inside_function && is_signal_trampoline(at->binary, at->address + 1);
}

static bool is_profiler(const struct checker *checker, uint32_t location, const char *name)
{
    const char *path = module_path_at(checker, location);
    if (string_starts_with(path_base_name(path), "libprofiler.so") ||
        string_starts_with(path_base_name(path), "libtcmalloc_and_profiler.so"))
        return true;
    return name && ((strstr(name, "CpuProfiler") && strstr(name, "prof_handler")) ||
                    (strstr(name, "ProfileHandler") && strstr(name, "SignalHandler")));
}

enum frame_role find_frame_role(struct checker *checker, uint32_t location)
{
    const struct location_symbol *at = locations_symbol(checker->locations, location);
    bool is_return = locations_get(checker->locations, location)->flags & LOCATION_RETURN;
    enum frame_role role = ROLE_ORDINARY;
    if (at->leaf_class == LEAF_UNMAPPED)
        role = ROLE_UNMAPPED;
    else if (locations_module(checker->locations, location)->kind == MODULE_KERNEL)
        role = ROLE_KERNEL;
    else if (is_return && is_trampoline(at))
        role = ROLE_TRAMPOLINE;
    else if (is_return && is_profiler(checker, location, at->name))
        role = ROLE_PROFILER;
    vector_extend(&checker->roles, locations_count(checker->locations));
    checker->roles.items[location] = (uint8_t)role;
    return role;
}

/* The frame above a signal trampoline is an interrupted instruction, but was read as a return
 * address and moved back by one byte. This gives the location of the instruction itself. */
static uint32_t as_interrupted(struct checker *checker, uint32_t id)
{
    struct location location = *locations_get(checker->locations, id);
    if (!(location.flags & LOCATION_RETURN))
        return id;
    location.offset++;
    location.flags &= ~(uint32_t)LOCATION_RETURN;
    return locations_intern(checker->locations, location);
}

void drop_signal_frames(struct checker *checker)
{
    /* Some profilers list the interrupted instruction above the trampoline. A walk along frame
     * pointers skips it. */
    bool lists_interrupted = checker->input->facts.has_handler_frames;
    uint32_t *frames = checker->frames.items;
    size_t kept = 1;
    for (size_t i = 1; i < checker->frames.count; i++) {
        if (frame_role_of(checker, frames[i]) != ROLE_TRAMPOLINE) {
            frames[kept++] = frames[i];
            continue;
        }
        if (!lists_interrupted)
            continue;
        while (kept > 1 && frame_role_of(checker, frames[kept - 1]) == ROLE_PROFILER)
            kept--;
        if (i + 1 == checker->frames.count)
            break;
        uint32_t interrupted = as_interrupted(checker, frames[++i]);
        if (kept > 1 || interrupted != frames[0])
            frames[kept++] = interrupted;
    }
    checker->frames.count = kept;
}
