#include "symbols/traces.h"

#include "base/interrupt.h"
#include "base/memory.h"
#include "symbols/stacks/frame_roles.h"
#include "symbols/stacks/pile_up.h"
#include "symbols/stacks/repair.h"
#include "symbols/stacks/roots.h"
#include "symbols/stacks/unwind.h"

enum { SAMPLES_PER_INTERRUPT_CHECK = 1024 };

static size_t frame_count_at(struct tracer *tracer, uint32_t location)
{
    struct site *site = site_of(tracer, location);
    if (UNLIKELY(!site->frame_count)) {
        uint32_t given = recording_location(tracer->recording, location)->given_frames;
        size_t count = recording_given_frames(tracer->recording, given).count;
        site->frame_count = (uint8_t)MIN(MAX(count, 1), UINT8_MAX);
    }
    return site->frame_count;
}

static bool is_at_depth_limit(struct tracer *tracer, struct id_list stack)
{
    size_t depth = stack.count;
    if (depth < tracer->depth_limit && tracer->input->facts.depth_counts_inlined) {
        for (size_t i = 0; i < stack.count; i++)
            depth += frame_count_at(tracer, stack.items[i]) - 1;
    }
    return tracer->depth_limit && depth >= tracer->depth_limit;
}

/* What a look along a stack's callers finds. */
struct survey {
    size_t first_unmapped; /* the stack's depth if there is none */
    bool has_trampoline;
};

static struct survey survey_callers(struct tracer *tracer, struct id_list stack)
{
    struct survey survey = {.first_unmapped = stack.count};
    for (size_t i = 1; i < stack.count; i++) {
        enum frame_role role = frame_role_of(tracer, stack.items[i]);
        if (LIKELY(role == ROLE_ORDINARY))
            continue;
        if (role == ROLE_TRAMPOLINE)
            survey.has_trampoline = true;
        else if (role == ROLE_UNMAPPED)
            survey.first_unmapped = MIN(survey.first_unmapped, i);
    }
    return survey;
}

static bool ends_well(struct tracer *tracer, struct id_list stack)
{
    return frame_role_of(tracer, stack.items[stack.count - 1]) != ROLE_UNMAPPED &&
           root_fault(tracer, stack) == FAULT_NONE;
}

/* An unwinder passes through a library that was closed before the map was written, so only the
 * addresses at which it gave up are garbage. */
static size_t depth_before_garbage(struct tracer *tracer, struct id_list stack,
                                   size_t first_unmapped)
{
    const struct facts *facts = &tracer->input->facts;
    if (facts->stacks == STACKS_UNCHECKED) {
        /* What an unknown profiler wrote may mean something to its user. */
        bool is_kept = facts->producer != PRODUCER_PERF || ends_well(tracer, stack);
        return is_kept ? stack.count : first_unmapped;
    }
    if (facts->stacks != STACKS_UNWOUND)
        return first_unmapped;
    while (stack.count > first_unmapped &&
           frame_role_of(tracer, stack.items[stack.count - 1]) == ROLE_UNMAPPED)
        stack.count--;
    return stack.count;
}

/* Judges a stack with an unmapped caller, and cuts off what is garbage. */
static enum stack_fault cut_garbage(struct tracer *tracer, struct id_list *stack,
                                    size_t first_unmapped)
{
    stack->count = depth_before_garbage(tracer, *stack, first_unmapped);
    if (stack->count == first_unmapped)
        return is_end_of_frame_chain(tracer, *stack) ? FAULT_NONE : FAULT_GARBAGE;
    return ends_well(tracer, *stack) ? FAULT_UNMAPPED_CALLER : FAULT_GARBAGE;
}

static void start_frames(struct tracer *tracer, struct id_list frames)
{
    tracer->frames.count = 0;
    id_vector_append(&tracer->frames, frames);
}

static uint32_t intern_frames(struct tracer *tracer)
{
    return blob_pool_intern_ids(&tracer->recording->stacks, id_list_of(&tracer->frames));
}

static struct trace trace_native(struct tracer *tracer, uint32_t id)
{
    struct id_list recorded = recording_stack(tracer->recording, id);
    if (recorded.count == 0)
        return (struct trace){.fault = FAULT_NO_CALL_CHAIN};
    struct id_list stack = recorded;
    struct survey survey = survey_callers(tracer, stack);
    bool has_unmapped = survey.first_unmapped < stack.count;
    enum stack_fault fault = has_unmapped ? cut_garbage(tracer, &stack, survey.first_unmapped)
                                          : root_fault(tracer, stack);
    /* A healthy root outweighs a limit that only garbage reaches, or that is only inferred. */
    bool is_whole = fault == FAULT_NONE && (has_unmapped || !tracer->input->facts.depth_limit);
    if (!is_whole && is_at_depth_limit(tracer, recorded) && !reaches_entry_point(tracer, recorded))
        fault = FAULT_DEPTH_LIMIT;

    if (survey.has_trampoline) {
        start_frames(tracer, stack);
        drop_signal_frames(tracer);
        stack = id_list_of(&tracer->frames);
    }
    if (stack.count != recorded.count)
        id = blob_pool_intern_ids(&tracer->recording->stacks, stack);
    return (struct trace){.stack = id, .fault = (uint8_t)fault};
}

static struct trace trace_runtime(struct tracer *tracer, uint32_t id)
{
    struct id_list stack = recording_stack(tracer->recording, id);
    bool is_cut = tracer->depth_limit && !reaches_entry_point(tracer, stack) &&
                  is_at_depth_limit(tracer, stack);
    return (struct trace){.stack = id, .fault = is_cut ? FAULT_DEPTH_LIMIT : FAULT_NONE};
}

static struct trace trace_copy(struct tracer *tracer, const struct sample *sample)
{
    const struct stack_copy *copy =
        &tracer->input->stack_copies->copies.items[sample->stack_copy - 1];
    if (!can_unwind(tracer, copy))
        return (struct trace){.stack = sample->stack, .fault = FAULT_CANNOT_UNWIND};
    if (is_of_previous_program(tracer, copy))
        return trace_native(tracer, sample->stack);
    start_frames(tracer,
                 recording_stack(tracer->recording, copy->replaces_stack ? 0 : sample->stack));
    enum stack_fault fault = unwind_copy(tracer, copy);
    if (fault == FAULT_COPY_TOO_SHORT && copy->stops_early)
        fault = FAULT_COPY_STOPS_EARLY;
    return (struct trace){.stack = intern_frames(tracer), .fault = (uint8_t)fault};
}

/* The processor records real calls only, so such a stack has no garbage and skips no caller. */
static struct trace trace_lbr(struct tracer *tracer, uint32_t id)
{
    struct id_list stack = recording_stack(tracer->recording, id);
    enum stack_fault fault = stack.count ? lbr_root_fault(tracer, stack) : FAULT_NO_CALL_CHAIN;
    return (struct trace){.stack = id, .fault = (uint8_t)fault};
}

/* One recording may have events with LBR stacks beside events with other stacks. */
static bool is_from_lbr(const struct tracer *tracer, uint32_t id)
{
    struct id_list stack = recording_stack(tracer->recording, id);
    return stack.count &&
           recording_location(tracer->recording, stack.items[stack.count - 1])->flags &
               LOCATION_CALL;
}

/* The kernel has frame pointers or a better unwinder, so it is the user part that may skip. */
static size_t first_user_frame(struct tracer *tracer, struct id_list stack)
{
    size_t index = 0;
    while (index < stack.count && frame_role_of(tracer, stack.items[index]) == ROLE_KERNEL)
        index++;
    return index;
}

static struct trace trace_frame_pointers(struct tracer *tracer, struct repairs *repairs,
                                         uint32_t id)
{
    struct trace trace = trace_native(tracer, id);
    struct id_list stack = recording_stack(tracer->recording, trace.stack);
    size_t leaf = first_user_frame(tracer, stack);
    if (leaf + 1 >= stack.count || frame_shape_at(tracer, stack.items[leaf]) != SHAPE_FRAMELESS)
        return trace;
    uint32_t caller =
        tracer->places->settings->repair
            ? skipped_caller(repairs, tracer, stack.items[leaf], stack.items[leaf + 1])
            : NO_ID;
    if (caller == NO_ID) {
        if (trace.fault == FAULT_NONE || trace.fault > FAULT_SKIPPED_CALLER)
            trace.fault = FAULT_SKIPPED_CALLER;
        return trace;
    }
    start_frames(tracer, (struct id_list){stack.items, leaf + 1});
    vector_push(&tracer->frames, caller);
    id_vector_append(&tracer->frames,
                     (struct id_list){stack.items + leaf + 1, stack.count - leaf - 1});
    return (struct trace){
        .stack = intern_frames(tracer), .fault = trace.fault, .is_repaired = true};
}

static struct trace trace_sample(struct tracer *tracer, struct repairs *repairs,
                                 const struct sample *sample)
{
    switch (tracer->input->facts.stacks) {
    case STACKS_ABSENT:
    case STACKS_ARCS:
        return (struct trace){.stack = sample->stack, .fault = FAULT_NO_CALL_CHAIN};
    case STACKS_RUNTIME:
        return trace_runtime(tracer, sample->stack);
    case STACKS_LBR:
        return trace_lbr(tracer, sample->stack);
    case STACKS_COPIED:
    case STACKS_FRAME_POINTERS:
        if (sample->stack_copy)
            return trace_copy(tracer, sample);
        return is_from_lbr(tracer, sample->stack)
                   ? trace_lbr(tracer, sample->stack)
                   : trace_frame_pointers(tracer, repairs, sample->stack);
    default:
        return trace_native(tracer, sample->stack);
    }
}

/* Events with and without call chains can be recorded side by side. */
static void mark_bare_leaves(struct traces *traces, const struct input *input)
{
    vector_foreach (column, &input->columns) {
        for (size_t i = 0; column->lacks_call_chains && i < column->counts.count; i++) {
            if (column->counts.items[i])
                traces->by_sample[i].fault = FAULT_NO_CALL_CHAIN;
        }
    }
}

struct error *traces_init(struct traces *traces, struct places *places, struct trace_cache *cache,
                          struct input *input)
{
    struct tracer tracer = {
        .places = places,
        .recording = places->recording,
        .cache = cache,
        .input = input,
        .depth_limit = input->facts.depth_limit,
    };
    if (input->facts.stacks == STACKS_UNCHECKED && !tracer.depth_limit)
        tracer.depth_limit = infer_depth_limit(&tracer);
    *traces = (struct traces){
        .by_sample = allocate(input->samples.count, sizeof(struct trace)),
        .depth_limit = tracer.depth_limit,
        .limit_is_inferred = tracer.depth_limit != input->facts.depth_limit,
    };
    CLEANUP(repairs_deinit) struct repairs repairs = {0};
    struct error *error = NULL;
    for (size_t i = 0; i < input->samples.count && !error; i++) {
        traces->by_sample[i] = trace_sample(&tracer, &repairs, &input->samples.items[i]);
        if (i % SAMPLES_PER_INTERRUPT_CHECK == 0)
            error = interrupt_check();
    }
    vector_deinit(&tracer.frames);
    mark_bare_leaves(traces, input);
    if (error)
        traces_deinit(traces);
    return error;
}

void traces_deinit(struct traces *traces)
{
    free(traces->by_sample);
    *traces = (struct traces){0};
}

struct trace_cache *trace_cache_create(void)
{
    return NEW(struct trace_cache);
}

void trace_cache_destroy(struct trace_cache *cache)
{
    vector_deinit(&cache->sites);
    vector_deinit(&cache->roles);
    vector_deinit(&cache->rules);
    cfi_cache_deinit(&cache->cfi);
    free(cache);
}
