#include "resolve/stacks/checked_stacks.h"

#include "base/interrupt.h"
#include "base/memory.h"
#include "resolve/stacks/copies.h"
#include "resolve/stacks/depth_limit.h"
#include "resolve/stacks/frame_roles.h"
#include "resolve/stacks/repair.h"
#include "resolve/stacks/roots.h"

enum { SAMPLES_PER_INTERRUPT_CHECK = 1024 };

static size_t frame_count_at(struct checker *checker, uint32_t location)
{
    struct location_notes *notes = notes_on(checker, location);
    if (UNLIKELY(!notes->frame_count)) {
        uint32_t given = locations_get(checker->locations, location)->given_frames;
        size_t count = recording_given_frames(checker->locations->recording, given).count;
        notes->frame_count = (uint8_t)MIN(MAX(count, 1), UINT8_MAX);
    }
    return notes->frame_count;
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

/* What stands out among a stack's callers. */
struct oddities {
    size_t first_unmapped; /* the stack's depth if there is none */
    bool has_trampoline;
};

static struct oddities find_oddities(struct checker *checker, struct id_list stack)
{
    struct oddities found = {.first_unmapped = stack.count};
    for (size_t i = 1; i < stack.count; i++) {
        enum frame_role role = frame_role_of(checker, stack.items[i]);
        if (LIKELY(role == ROLE_ORDINARY))
            continue;
        if (role == ROLE_TRAMPOLINE)
            found.has_trampoline = true;
        else if (role == ROLE_UNMAPPED)
            found.first_unmapped = MIN(found.first_unmapped, i);
    }
    return found;
}

static bool ends_well(struct checker *checker, struct id_list stack)
{
    return frame_role_of(checker, stack.items[stack.count - 1]) != ROLE_UNMAPPED &&
           root_fault(checker, stack) == FAULT_NONE;
}

/* After an unmapped address, a walk along frame pointers gives only garbage. But a true unwinder
 * can pass through a library that was closed before the memory map was written. There, only the
 * unmapped addresses at the root end are garbage. */
static size_t depth_before_garbage(struct checker *checker, struct id_list stack,
                                   size_t first_unmapped)
{
    const struct facts *facts = &checker->input->facts;
    if (facts->stacks == STACKS_UNCHECKED) {
        /* Addresses from an unknown profiler are kept, as they may mean something to its user. */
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
    return stack_table_intern(checker->stacks, id_list_of(&checker->frames));
}

static struct checked_stack check_native(struct checker *checker, uint32_t id)
{
    struct id_list recorded = stack_table_get(checker->stacks, id);
    if (recorded.count == 0)
        return (struct checked_stack){.fault = FAULT_NO_CALL_CHAIN};
    struct id_list stack = recorded;
    struct oddities found = find_oddities(checker, stack);
    bool has_unmapped = found.first_unmapped < stack.count;
    enum stack_fault fault = has_unmapped ? cut_garbage(checker, &stack, found.first_unmapped)
                                          : root_fault(checker, stack);
    /* A stack with a healthy root is not called truncated if it reaches the limit only through the
     * garbage after that root, or if the limit is only inferred. */
    bool is_whole = fault == FAULT_NONE && (has_unmapped || !checker->input->facts.depth_limit);
    if (!is_whole && is_at_depth_limit(checker, recorded) &&
        !reaches_entry_point(checker, recorded))
        fault = FAULT_DEPTH_LIMIT;

    if (found.has_trampoline) {
        start_frames(checker, stack);
        drop_signal_frames(checker);
        stack = id_list_of(&checker->frames);
    }
    if (stack.count != recorded.count)
        id = stack_table_intern(checker->stacks, stack);
    return (struct checked_stack){.stack = id, .fault = (uint8_t)fault};
}

static struct checked_stack check_runtime(struct checker *checker, uint32_t id)
{
    struct id_list stack = stack_table_get(checker->stacks, id);
    bool is_cut = checker->depth_limit && !reaches_entry_point(checker, stack) &&
                  is_at_depth_limit(checker, stack);
    return (struct checked_stack){.stack = id, .fault = is_cut ? FAULT_DEPTH_LIMIT : FAULT_NONE};
}

static struct checked_stack check_copy(struct checker *checker, const struct sample *sample)
{
    const struct stack_copy *copy =
        &checker->input->stack_copies->copies.items[sample->stack_copy - 1];
    struct unwind_request request;
    if (!prepare_unwinding(checker, copy, &request))
        return (struct checked_stack){.stack = sample->stack, .fault = FAULT_CANNOT_UNWIND};
    if (is_of_previous_program(checker, copy, &request))
        return check_native(checker, sample->stack);
    start_frames(checker,
                 stack_table_get(checker->stacks, copy->replaces_stack ? 0 : sample->stack));
    enum stack_fault fault = unwind_copy(checker, copy, &request);
    return (struct checked_stack){.stack = intern_frames(checker), .fault = (uint8_t)fault};
}

/* The processor records real calls only, so such a stack has no garbage and skips no caller. */
static struct checked_stack check_lbr(struct checker *checker, uint32_t id)
{
    struct id_list stack = stack_table_get(checker->stacks, id);
    enum stack_fault fault = stack.count ? lbr_root_fault(checker, stack) : FAULT_NO_CALL_CHAIN;
    return (struct checked_stack){.stack = id, .fault = (uint8_t)fault};
}

/* One recording may have events with LBR stacks beside events with other stacks. */
static bool is_from_lbr(const struct checker *checker, uint32_t id)
{
    struct id_list stack = stack_table_get(checker->stacks, id);
    return stack.count &&
           locations_get(checker->locations, stack.items[stack.count - 1])->flags & LOCATION_CALL;
}

/* The kernel unwinds its own frames reliably, so only the first user frame can hide a caller. */
static size_t first_user_frame(struct checker *checker, struct id_list stack)
{
    size_t index = 0;
    while (index < stack.count && frame_role_of(checker, stack.items[index]) == ROLE_KERNEL)
        index++;
    return index;
}

static struct checked_stack check_frame_pointers(struct checker *checker, struct repairs *repairs,
                                                 uint32_t id)
{
    struct checked_stack checked = check_native(checker, id);
    struct id_list stack = stack_table_get(checker->stacks, checked.stack);
    size_t leaf = first_user_frame(checker, stack);
    if (leaf + 1 >= stack.count || frame_shape_at(checker, stack.items[leaf]) != SHAPE_FRAMELESS)
        return checked;
    uint32_t caller =
        context_of(checker)->settings->repair
            ? skipped_caller(repairs, checker, stack.items[leaf], stack.items[leaf + 1])
            : NO_ID;
    if (caller == NO_ID) {
        if (checked.fault == FAULT_NONE || checked.fault > FAULT_SKIPPED_CALLER)
            checked.fault = FAULT_SKIPPED_CALLER;
        return checked;
    }
    start_frames(checker, (struct id_list){stack.items, leaf + 1});
    vector_push(&checker->frames, caller);
    id_vector_append(&checker->frames,
                     (struct id_list){stack.items + leaf + 1, stack.count - leaf - 1});
    return (struct checked_stack){
        .stack = intern_frames(checker), .fault = checked.fault, .is_repaired = true};
}

static struct checked_stack check_sample(struct checker *checker, struct repairs *repairs,
                                         const struct sample *sample)
{
    if (sample->lacks_user_frames)
        return (struct checked_stack){.stack = sample->stack, .fault = FAULT_NO_CALL_CHAIN};
    switch (checker->input->facts.stacks) {
    case STACKS_ABSENT:
    case STACKS_ARCS:
        return (struct checked_stack){.stack = sample->stack, .fault = FAULT_NO_CALL_CHAIN};
    case STACKS_RUNTIME:
        return check_runtime(checker, sample->stack);
    case STACKS_LBR:
        return check_lbr(checker, sample->stack);
    case STACKS_COPIED:
    case STACKS_FRAME_POINTERS:
        if (sample->stack_copy)
            return check_copy(checker, sample);
        return is_from_lbr(checker, sample->stack)
                   ? check_lbr(checker, sample->stack)
                   : check_frame_pointers(checker, repairs, sample->stack);
    default:
        return check_native(checker, sample->stack);
    }
}

/* Events with and without call chains can be recorded side by side. */
static void mark_bare_leaves(struct checked_stacks *checked, const struct input *input)
{
    vector_foreach (column, &input->columns) {
        for (size_t i = 0; column->lacks_call_chains && i < column->counts.count; i++) {
            if (column->counts.items[i])
                checked->by_sample[i].fault = FAULT_NO_CALL_CHAIN;
        }
    }
}

/* Leaves `checked` zeroed if it is interrupted. */
static struct error *check_input(struct checker *checker, const struct input *input,
                                 struct checked_stacks *checked)
{
    checker->input = input;
    checker->depth_limit = input->facts.depth_limit;
    if (input->facts.stacks == STACKS_UNCHECKED && !checker->depth_limit)
        checker->depth_limit = infer_depth_limit(checker);
    *checked = (struct checked_stacks){
        .by_sample = allocate(input->samples.count, sizeof(struct checked_stack)),
        .depth_limit = checker->depth_limit,
        .limit_is_inferred = checker->depth_limit != input->facts.depth_limit,
    };
    CLEANUP(repairs_deinit) struct repairs repairs = {0};
    for (size_t i = 0; i < input->samples.count; i++) {
        checked->by_sample[i] = check_sample(checker, &repairs, &input->samples.items[i]);
        if (i % SAMPLES_PER_INTERRUPT_CHECK == 0 && interrupt_pending())
            break;
    }
    if (interrupt_pending()) {
        checked_stacks_deinit(checked);
        return interrupt_check();
    }
    mark_bare_leaves(checked, input);
    return NULL;
}

static void checker_deinit(struct checker *checker)
{
    vector_deinit(&checker->notes);
    vector_deinit(&checker->roles);
    vector_deinit(&checker->rules);
    vector_deinit(&checker->frames);
    vector_deinit(&checker->unwound);
}

struct error *check_stacks(struct locations *locations, struct stack_table *stacks,
                           struct checked_stacks *by_input)
{
    CLEANUP(checker_deinit) struct checker checker = {.locations = locations, .stacks = stacks};
    const struct resolve_context *context = context_of(&checker);
    for (size_t i = 0; i < context->inputs.count; i++) {
        struct checked_stacks *checked = &by_input[context->inputs.items[i]];
        if (!checked->by_sample)
            TRY(check_input(&checker, context_input(context, i), checked));
    }
    return NULL;
}

void checked_stacks_deinit(struct checked_stacks *checked)
{
    free(checked->by_sample);
    *checked = (struct checked_stacks){0};
}
