#include "resolve/stacks/checked_stacks.h"

#include "base/interrupt.h"
#include "base/memory.h"
#include "resolve/stacks/copies.h"
#include "resolve/stacks/frame_roles.h"
#include "resolve/stacks/pile_up.h"
#include "resolve/stacks/repair.h"
#include "resolve/stacks/roots.h"

enum { SAMPLES_PER_INTERRUPT_CHECK = 1024 };

static size_t frame_count_at(struct checker *checker, uint32_t location)
{
    struct site *site = site_of(checker, location);
    if (UNLIKELY(!site->frame_count)) {
        uint32_t given = recording_location(checker->recording, location)->given_frames;
        size_t count = recording_given_frames(checker->recording, given).count;
        site->frame_count = (uint8_t)MIN(MAX(count, 1), UINT8_MAX);
    }
    return site->frame_count;
}

static bool is_at_depth_limit(struct checker *checker, struct id_list stack)
{
    size_t depth = stack.count;
    if (depth < checker->depth_limit && checker->input->facts.depth_counts_inlined) {
        for (size_t i = 0; i < stack.count; i++)
            depth += frame_count_at(checker, stack.items[i]) - 1;
    }
    return checker->depth_limit && depth >= checker->depth_limit;
}

/* What a look along a stack's callers finds. */
struct survey {
    size_t first_unmapped; /* the stack's depth if there is none */
    bool has_trampoline;
};

static struct survey survey_callers(struct checker *checker, struct id_list stack)
{
    struct survey survey = {.first_unmapped = stack.count};
    for (size_t i = 1; i < stack.count; i++) {
        enum frame_role role = frame_role_of(checker, stack.items[i]);
        if (LIKELY(role == ROLE_ORDINARY))
            continue;
        if (role == ROLE_TRAMPOLINE)
            survey.has_trampoline = true;
        else if (role == ROLE_UNMAPPED)
            survey.first_unmapped = MIN(survey.first_unmapped, i);
    }
    return survey;
}

static bool ends_well(struct checker *checker, struct id_list stack)
{
    return frame_role_of(checker, stack.items[stack.count - 1]) != ROLE_UNMAPPED &&
           root_fault(checker, stack) == FAULT_NONE;
}

/* An unwinder passes through a library that was closed before the map was written, so only the
 * addresses at which it gave up are garbage. */
static size_t depth_before_garbage(struct checker *checker, struct id_list stack,
                                   size_t first_unmapped)
{
    const struct facts *facts = &checker->input->facts;
    if (facts->stacks == STACKS_UNCHECKED) {
        /* What an unknown profiler wrote may mean something to its user. */
        bool is_kept = facts->producer != PRODUCER_PERF || ends_well(checker, stack);
        return is_kept ? stack.count : first_unmapped;
    }
    if (facts->stacks != STACKS_UNWOUND)
        return first_unmapped;
    while (stack.count > first_unmapped &&
           frame_role_of(checker, stack.items[stack.count - 1]) == ROLE_UNMAPPED)
        stack.count--;
    return stack.count;
}

/* Judges a stack with an unmapped caller, and cuts off what is garbage. */
static enum stack_fault cut_garbage(struct checker *checker, struct id_list *stack,
                                    size_t first_unmapped)
{
    stack->count = depth_before_garbage(checker, *stack, first_unmapped);
    if (stack->count == first_unmapped)
        return is_end_of_frame_chain(checker, *stack) ? FAULT_NONE : FAULT_GARBAGE;
    return ends_well(checker, *stack) ? FAULT_UNMAPPED_CALLER : FAULT_GARBAGE;
}

static void start_frames(struct checker *checker, struct id_list frames)
{
    checker->frames.count = 0;
    id_vector_append(&checker->frames, frames);
}

static uint32_t intern_frames(struct checker *checker)
{
    return blob_pool_intern_ids(&checker->recording->stacks, id_list_of(&checker->frames));
}

static struct checked_stack trace_native(struct checker *checker, uint32_t id)
{
    struct id_list recorded = recording_stack(checker->recording, id);
    if (recorded.count == 0)
        return (struct checked_stack){.fault = FAULT_NO_CALL_CHAIN};
    struct id_list stack = recorded;
    struct survey survey = survey_callers(checker, stack);
    bool has_unmapped = survey.first_unmapped < stack.count;
    enum stack_fault fault = has_unmapped ? cut_garbage(checker, &stack, survey.first_unmapped)
                                          : root_fault(checker, stack);
    /* A healthy root outweighs a limit that only garbage reaches, or that is only inferred. */
    bool is_whole = fault == FAULT_NONE && (has_unmapped || !checker->input->facts.depth_limit);
    if (!is_whole && is_at_depth_limit(checker, recorded) &&
        !reaches_entry_point(checker, recorded))
        fault = FAULT_DEPTH_LIMIT;

    if (survey.has_trampoline) {
        start_frames(checker, stack);
        drop_signal_frames(checker);
        stack = id_list_of(&checker->frames);
    }
    if (stack.count != recorded.count)
        id = blob_pool_intern_ids(&checker->recording->stacks, stack);
    return (struct checked_stack){.stack = id, .fault = (uint8_t)fault};
}

static struct checked_stack trace_runtime(struct checker *checker, uint32_t id)
{
    struct id_list stack = recording_stack(checker->recording, id);
    bool is_cut = checker->depth_limit && !reaches_entry_point(checker, stack) &&
                  is_at_depth_limit(checker, stack);
    return (struct checked_stack){.stack = id, .fault = is_cut ? FAULT_DEPTH_LIMIT : FAULT_NONE};
}

static struct checked_stack trace_copy(struct checker *checker, const struct sample *sample)
{
    const struct stack_copy *copy =
        &checker->input->stack_copies->copies.items[sample->stack_copy - 1];
    if (!can_unwind(checker, copy))
        return (struct checked_stack){.stack = sample->stack, .fault = FAULT_CANNOT_UNWIND};
    if (is_of_previous_program(checker, copy))
        return trace_native(checker, sample->stack);
    start_frames(checker,
                 recording_stack(checker->recording, copy->replaces_stack ? 0 : sample->stack));
    enum stack_fault fault = unwind_copy(checker, copy);
    if (fault == FAULT_COPY_TOO_SHORT && copy->stops_early)
        fault = FAULT_COPY_STOPS_EARLY;
    return (struct checked_stack){.stack = intern_frames(checker), .fault = (uint8_t)fault};
}

/* The processor records real calls only, so such a stack has no garbage and skips no caller. */
static struct checked_stack trace_lbr(struct checker *checker, uint32_t id)
{
    struct id_list stack = recording_stack(checker->recording, id);
    enum stack_fault fault = stack.count ? lbr_root_fault(checker, stack) : FAULT_NO_CALL_CHAIN;
    return (struct checked_stack){.stack = id, .fault = (uint8_t)fault};
}

/* One recording may have events with LBR stacks beside events with other stacks. */
static bool is_from_lbr(const struct checker *checker, uint32_t id)
{
    struct id_list stack = recording_stack(checker->recording, id);
    return stack.count &&
           recording_location(checker->recording, stack.items[stack.count - 1])->flags &
               LOCATION_CALL;
}

/* The kernel has frame pointers or a better unwinder, so it is the user part that may skip. */
static size_t first_user_frame(struct checker *checker, struct id_list stack)
{
    size_t index = 0;
    while (index < stack.count && frame_role_of(checker, stack.items[index]) == ROLE_KERNEL)
        index++;
    return index;
}

static struct checked_stack trace_frame_pointers(struct checker *checker, struct repairs *repairs,
                                                 uint32_t id)
{
    struct checked_stack trace = trace_native(checker, id);
    struct id_list stack = recording_stack(checker->recording, trace.stack);
    size_t leaf = first_user_frame(checker, stack);
    if (leaf + 1 >= stack.count || frame_shape_at(checker, stack.items[leaf]) != SHAPE_FRAMELESS)
        return trace;
    uint32_t caller =
        checker->locations->settings->repair
            ? skipped_caller(repairs, checker, stack.items[leaf], stack.items[leaf + 1])
            : NO_ID;
    if (caller == NO_ID) {
        if (trace.fault == FAULT_NONE || trace.fault > FAULT_SKIPPED_CALLER)
            trace.fault = FAULT_SKIPPED_CALLER;
        return trace;
    }
    start_frames(checker, (struct id_list){stack.items, leaf + 1});
    vector_push(&checker->frames, caller);
    id_vector_append(&checker->frames,
                     (struct id_list){stack.items + leaf + 1, stack.count - leaf - 1});
    return (struct checked_stack){
        .stack = intern_frames(checker), .fault = trace.fault, .is_repaired = true};
}

static struct checked_stack trace_sample(struct checker *checker, struct repairs *repairs,
                                         const struct sample *sample)
{
    switch (checker->input->facts.stacks) {
    case STACKS_ABSENT:
    case STACKS_ARCS:
        return (struct checked_stack){.stack = sample->stack, .fault = FAULT_NO_CALL_CHAIN};
    case STACKS_RUNTIME:
        return trace_runtime(checker, sample->stack);
    case STACKS_LBR:
        return trace_lbr(checker, sample->stack);
    case STACKS_COPIED:
    case STACKS_FRAME_POINTERS:
        if (sample->stack_copy)
            return trace_copy(checker, sample);
        return is_from_lbr(checker, sample->stack)
                   ? trace_lbr(checker, sample->stack)
                   : trace_frame_pointers(checker, repairs, sample->stack);
    default:
        return trace_native(checker, sample->stack);
    }
}

/* Events with and without call chains can be recorded side by side. */
static void mark_bare_leaves(struct checked_stacks *traces, const struct input *input)
{
    vector_foreach (column, &input->columns) {
        for (size_t i = 0; column->lacks_call_chains && i < column->counts.count; i++) {
            if (column->counts.items[i])
                traces->by_sample[i].fault = FAULT_NO_CALL_CHAIN;
        }
    }
}

struct error *checked_stacks_init(struct checked_stacks *traces, struct locations *locations,
                                  struct check_cache *cache, struct input *input)
{
    struct checker checker = {
        .locations = locations,
        .recording = locations->recording,
        .cache = cache,
        .input = input,
        .depth_limit = input->facts.depth_limit,
    };
    if (input->facts.stacks == STACKS_UNCHECKED && !checker.depth_limit)
        checker.depth_limit = infer_depth_limit(&checker);
    *traces = (struct checked_stacks){
        .by_sample = allocate(input->samples.count, sizeof(struct checked_stack)),
        .depth_limit = checker.depth_limit,
        .limit_is_inferred = checker.depth_limit != input->facts.depth_limit,
    };
    CLEANUP(repairs_deinit) struct repairs repairs = {0};
    struct error *error = NULL;
    for (size_t i = 0; i < input->samples.count && !error; i++) {
        traces->by_sample[i] = trace_sample(&checker, &repairs, &input->samples.items[i]);
        if (i % SAMPLES_PER_INTERRUPT_CHECK == 0)
            error = interrupt_check();
    }
    vector_deinit(&checker.frames);
    mark_bare_leaves(traces, input);
    if (error)
        checked_stacks_deinit(traces);
    return error;
}

void checked_stacks_deinit(struct checked_stacks *traces)
{
    free(traces->by_sample);
    *traces = (struct checked_stacks){0};
}

struct check_cache *check_cache_create(void)
{
    return NEW(struct check_cache);
}

void check_cache_destroy(struct check_cache *cache)
{
    vector_deinit(&cache->sites);
    vector_deinit(&cache->roles);
    vector_deinit(&cache->rules);
    cfi_cache_deinit(&cache->cfi);
    free(cache);
}
