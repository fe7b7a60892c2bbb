/* The frames that belong to the profiler and not to the program: an allocator's or a lock's inside,
 * and those that a profile.proto asks to have dropped. */
#include "analysis/view_parts.h"
#include "base/memory.h"

struct drop_rule {
    uint16_t flag;
    const char *functions; /* expressions for the whole bare name */
    const char *exceptions;
    const char *modules;
};

static const struct drop_rule allocator_rule = {
    .flag = STEP_IN_ALLOCATOR,
    .functions = "(tc_|je_|__libc_|__|malloc_zone_)?"
                 "(c?free|[cmv]alloc|realloc|pvalloc|(posix_)?memalign|aligned_alloc|[mrx]allocx)"
                 "|tc_(new|delete)\\w*|operator new(\\[\\])?|__builtin_(vec_)?(new|delete)"
                 "|tcmalloc::.*|BaseArena::.*|MallocHook::.*|MallocedMemBlock::MallocedMemBlock"
                 "|(\\(anonymous namespace\\))?(::)?(do_malloc\\w*|do_memalign|cpp_alloc"
                 "|DoSampledAllocation)|newImpl|_M_allocate"
                 "|(simple_alloc|__malloc_alloc_template|__gnu_cxx::new_allocator"
                 "|std::__new_allocator)::allocate|runtime\\..*",
    .exceptions = "runtime\\.(go)?panic|runtime\\.reflectcall|runtime\\.call\\d*",
    .modules = "lib(tcmalloc|jemalloc).*",
};

static const struct drop_rule lock_rule = {
    .flag = STEP_IN_LOCK,
    .functions = "(base::|(base::)?(Mutex|MutexLock|SpinLock|SpinLockHolder)::)?"
                 "(RecordLockProfileData|Submit(Mutex|SpinLock)ProfileData|AwaitCommon"
                 "|(Reader|Slow)?Unlock|~MutexLock|~SpinLockHolder).*",
    .exceptions = "",
    .modules = "",
};

static struct error *compile_whole(const char *expression, struct regex **regex)
{
    AUTO_FREE char *anchored =
        string_format("^\\.?(?:%s)$", expression[0] ? expression : "(*FAIL)");
    return regex_compile(anchored, regex);
}

static struct error *mark_rule(struct view *view, const struct drop_rule *rule)
{
    AUTO_REGEX struct regex *functions = NULL;
    AUTO_REGEX struct regex *exceptions = NULL;
    AUTO_REGEX struct regex *modules = NULL;
    TRY(compile_whole(rule->functions, &functions));
    TRY(compile_whole(rule->exceptions, &exceptions));
    TRY(compile_whole(rule->modules, &modules));

    const struct frames *frames = view->frames;
    AUTO_FREE bool *is_dropped = NEW_ARRAY(bool, frames->functions.all.count);
    for (uint32_t id = 0; id < frames->functions.all.count; id++) {
        const struct function *function = frames_function(frames, id);
        const char *name = frames_string(frames, function->names[NAME_BARE]);
        is_dropped[id] = (regex_matches(functions, name) && !regex_matches(exceptions, name)) ||
                         regex_matches(modules, frames_string(frames, function->module_name));
    }
    for (size_t i = 0; i < frames->all.count; i++) {
        if (is_dropped[frames->all.items[i].function]) {
            view->steps.items[i].flags |= rule->flag;
            view->cuts_paths = true;
        }
    }
    TRY(regex_check(exceptions));
    return regex_check(functions);
}

struct error *view_mark_dropped_steps(struct view *view)
{
    struct facts wanted = {0};
    vector_foreach (source, &view->measure.sources) {
        const struct facts *facts = &source->input->facts;
        wanted.has_allocator_frames |= facts->has_allocator_frames;
        wanted.has_lock_frames |= facts->has_lock_frames;
        if (!wanted.drop_frames) {
            wanted.drop_frames = facts->drop_frames;
            wanted.keep_frames = facts->keep_frames;
        }
    }
    if (wanted.has_allocator_frames)
        TRY(mark_rule(view, &allocator_rule));
    if (wanted.has_lock_frames)
        TRY(mark_rule(view, &lock_rule));
    if (!wanted.drop_frames)
        return NULL;
    struct drop_rule own_rule = {
        .flag = STEP_DROPPED_BY_PROFILE,
        .functions = recording_string(view->recording, wanted.drop_frames),
        .exceptions = recording_string(view->recording, wanted.keep_frames),
        .modules = "",
    };
    return error_context(mark_rule(view, &own_rule), "the profile's drop_frames");
}
