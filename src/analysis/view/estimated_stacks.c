/* Estimates stacks for an input that has only arcs, so that filters, trees and exports work on it.
 *
 * Each function's own cost is cut into small parcels. A parcel climbs from caller to caller up to a
 * root, and chooses among a function's callers in proportion to their arcs. Flat stays exact. */
#include <math.h>

#include "analysis/view/stages.h"
#include "base/adjacency.h"
#include "base/bisect.h"
#include "base/interrupt.h"
#include "base/memory.h"

enum { PARCELS_IN_ALL = 20000, FEWEST_PARCELS_OF_INPUT = 1000 };
enum { DEEPEST_ESTIMATE = 512, TRIES_TO_LEAVE_CYCLE = 8 };

/* Its multiples spread more evenly over [0, 1) than random numbers, and are the same each run. */
#define GOLDEN_FRACTION 0.6180339887498949

/* An arc between two different functions. */
struct call {
    uint32_t caller;
    uint32_t callee;
    uint32_t call_site; /* a location */
    double weight;
    bool is_used; /* some stack has it */
};

struct function_state {
    double phase;               /* in [0, 1): which caller it chose last */
    uint32_t call_towards_root; /* on a shortest path to a root, plus one; 0 if there is none */
    uint32_t last_climb;        /* the latest that passed through this function */

    /* The parcel that its own costs are filling, which may take in many of its lines. */
    int64_t room;
    struct id_list callers;
};

struct estimator {
    struct view *view;
    VECTOR(struct call) calls;
    struct grouping incoming; /* calls by callee */
    /* Parallel to incoming.items: the running sum of the weights of one callee's calls. */
    VECTOR(double) running_weights;
    struct function_state *functions;
    uint32_t climb_count;
    id_vector call_sites; /* of the current climb */
};

/* The arcs and samples of one input, as ranges of the view's. */
struct input_range {
    uint32_t input;
    size_t first_arc, end_arc;
    size_t first_sample, end_sample;
};

static uint32_t function_at(const struct view *view, uint32_t location)
{
    return view->frames->all.items[view_outermost_frame(view, location)].function;
}

static size_t function_count(const struct estimator *estimator)
{
    return estimator->view->frames->functions.all.count;
}

static void gather_calls(struct estimator *estimator, const struct input_range *range)
{
    const struct view *view = estimator->view;
    bool has_values = view->measure.inputs.items[range->input].input->arcs_have_values;
    for (size_t i = range->first_arc; i < range->end_arc; i++) {
        const struct view_arc *arc = &view->arcs.items[i];
        struct call call = {function_at(view, arc->caller), function_at(view, arc->callee),
                            arc->caller, (double)(has_values ? arc->value : arc->calls)};
        if (call.caller != call.callee && !arc->reenters && call.weight > 0)
            vector_push(&estimator->calls, call);
    }
    grouping_init_by(&estimator->incoming, function_count(estimator), &estimator->calls, callee);
    double sum = 0;
    for (size_t i = 0; i < estimator->calls.count; i++) {
        const struct call *call = &estimator->calls.items[estimator->incoming.items[i]];
        sum = call->weight + (i == estimator->incoming.first[call->callee] ? 0 : sum);
        vector_push(&estimator->running_weights, sum);
    }
}

/* A breadth-first search from the functions that nothing calls. */
static void find_paths_to_roots(struct estimator *estimator)
{
    CLEANUP(grouping_deinit) struct grouping outgoing;
    grouping_init_by(&outgoing, function_count(estimator), &estimator->calls, caller);
    AUTO_VECTOR id_vector queue = {0};
    for (uint32_t function = 0; function < function_count(estimator); function++) {
        estimator->functions[function].phase = fmod(function * M_SQRT2, 1);
        if (grouping_items(&estimator->incoming, function).count == 0)
            vector_push(&queue, function);
    }
    for (size_t next = 0; next < queue.count; next++) {
        struct id_list calls = grouping_items(&outgoing, queue.items[next]);
        for (size_t i = 0; i < calls.count; i++) {
            uint32_t callee = estimator->calls.items[calls.items[i]].callee;
            if (!estimator->functions[callee].call_towards_root) {
                estimator->functions[callee].call_towards_root = calls.items[i] + 1;
                vector_push(&queue, callee);
            }
        }
    }
}

static bool is_at_most(const void *weight, const void *limit)
{
    return *(const double *)weight <= *(const double *)limit;
}

/* A call to the function from one that this climb has not passed; NULL if none turns up. */
static struct call *choose_call(struct estimator *estimator, uint32_t function)
{
    struct id_list choices = grouping_items(&estimator->incoming, function);
    if (choices.count == 0)
        return NULL;
    const double *weights = &estimator->running_weights.items[estimator->incoming.first[function]];
    double *phase = &estimator->functions[function].phase;
    for (size_t try = 0; try < TRIES_TO_LEAVE_CYCLE; try++) {
        *phase += *phase + GOLDEN_FRACTION < 1 ? GOLDEN_FRACTION : GOLDEN_FRACTION - 1;
        double point = *phase * weights[choices.count - 1];
        size_t choice =
            count_preceding(weights, choices.count - 1, sizeof *weights, is_at_most, &point);
        struct call *call = &estimator->calls.items[choices.items[choice]];
        if (estimator->functions[call->caller].last_climb != estimator->climb_count)
            return call;
    }
    return NULL;
}

/* The call sites above the function, innermost first. A climb that is caught in a cycle takes the
 * shortest path to a root from there. */
static struct id_list climb(struct estimator *estimator, uint32_t function)
{
    estimator->climb_count++;
    estimator->call_sites.count = 0;
    bool is_caught = false;
    while (estimator->call_sites.count < DEEPEST_ESTIMATE) {
        struct function_state *here = &estimator->functions[function];
        here->last_climb = estimator->climb_count;
        struct call *call = is_caught ? NULL : choose_call(estimator, function);
        if (!call && !here->call_towards_root)
            break;
        is_caught = !call;
        call = call ? call : &estimator->calls.items[here->call_towards_root - 1];
        call->is_used = true;
        vector_push(&estimator->call_sites, call->call_site);
        function = call->caller;
    }
    struct slice bytes = {(char *)estimator->call_sites.items,
                          estimator->call_sites.count * sizeof(uint32_t)};
    return (struct id_list){(void *)arena_copy(&estimator->view->storage, bytes),
                            estimator->call_sites.count};
}

static void set_stack(struct view *view, struct view_sample *sample, struct id_list inner,
                      struct id_list outer)
{
    size_t depth = inner.count + outer.count;
    uint32_t *locations = arena_allocate(&view->storage, depth * sizeof *locations);
    memcpy(locations, inner.items, inner.count * sizeof *locations);
    memcpy(locations + inner.count, outer.items, outer.count * sizeof *locations);
    sample->locations = locations;
    sample->depth = (uint32_t)depth;
    sample->is_estimated = true;
}

static void append_sample(struct view *view, struct view_sample sample)
{
    vector_push(&view->samples, sample);
    vector_push(&view->values, 0);
    vector_push(&view->counts, 0);
}

/* The sample keeps the part that goes in its first parcel, and the others become new samples. */
static void spread_sample(struct estimator *estimator, size_t index, int64_t parcel)
{
    struct view *view = estimator->view;
    uint32_t leaf = view->samples.items[index].locations[0];
    struct function_state *state = &estimator->functions[function_at(view, leaf)];
    int64_t sign = view->values.items[index] < 0 ? -1 : 1;
    int64_t left = llabs(view->values.items[index]);
    do {
        if (state->room <= 0) {
            state->callers = climb(estimator, function_at(view, leaf));
            state->room = parcel;
        }
        /* A value that has a divisor must stay with it, in one piece. */
        int64_t taken = view->divisors.count ? left : MIN(left, state->room);
        state->room -= taken;
        left -= taken;
        set_stack(view, &view->samples.items[index], (struct id_list){&leaf, 1}, state->callers);
        view->values.items[index] = sign * taken;
        if (left) {
            append_sample(view, view->samples.items[index]);
            index = view->samples.count - 1;
        }
    } while (left);
}

static void spread_samples(struct estimator *estimator, const struct input_range *range)
{
    struct view *view = estimator->view;
    int64_t total = 0;
    for (size_t i = range->first_sample; i < range->end_sample; i++)
        total += llabs(view->values.items[i]);
    size_t parcels = MAX(PARCELS_IN_ALL / view->inputs.count, FEWEST_PARCELS_OF_INPUT);
    for (size_t i = range->first_sample; i < range->end_sample; i++) {
        if (view->samples.items[i].depth == 1)
            spread_sample(estimator, i, total / (int64_t)parcels + 1);
    }
}

/* A function that was called has a row even if it cost nothing. For the filters to judge it, every
 * arc that is in no stack yet gets one, of value 0. */
static void cover_remaining_arcs(struct estimator *estimator, const struct input_range *range)
{
    struct view *view = estimator->view;
    AUTO_KEY_POOL KEY_POOL(struct link) covered = {0};
    vector_foreach (call, &estimator->calls) {
        if (call->is_used)
            key_pool_intern(&covered, (&(struct link){call->caller, call->callee}));
    }
    for (size_t i = range->first_arc; i < range->end_arc; i++) {
        const struct view_arc *arc = &view->arcs.items[i];
        struct link link = {function_at(view, arc->caller), function_at(view, arc->callee)};
        if (key_pool_find(&covered, &link) != NO_ID)
            continue;
        key_pool_intern(&covered, &link);
        struct view_sample sample = {.input = range->input, .fault = FAULT_NO_CALL_CHAIN};
        uint32_t ends[] = {arc->callee, arc->caller};
        set_stack(view, &sample, (struct id_list){ends, ARRAY_LENGTH(ends)},
                  climb(estimator, link.from));
        append_sample(view, sample);
    }
}

static void estimate_input(struct view *view, const struct input_range *range)
{
    AUTO_FREE struct function_state *functions =
        NEW_ARRAY(struct function_state, view->frames->functions.all.count);
    struct estimator estimator = {.view = view, .functions = functions};
    gather_calls(&estimator, range);
    find_paths_to_roots(&estimator);
    spread_samples(&estimator, range);
    if (view->model == MODEL_FILTERED_ARCS)
        cover_remaining_arcs(&estimator, range);
    vector_deinit(&estimator.calls);
    vector_deinit(&estimator.running_weights);
    grouping_deinit(&estimator.incoming);
    vector_deinit(&estimator.call_sites);
}

struct error *view_estimate_stacks(struct view *view)
{
    /* Both the arcs and the samples that are there now come in the order of the inputs. */
    size_t sample_count = view->samples.count;
    for (struct input_range range = {0}; range.input < view->inputs.count; range.input++) {
        range.first_arc = range.end_arc;
        while (range.end_arc < view->arcs.count &&
               view->arcs.items[range.end_arc].input == range.input)
            range.end_arc++;
        range.first_sample = range.end_sample;
        while (range.end_sample < sample_count &&
               view->samples.items[range.end_sample].input == range.input)
            range.end_sample++;
        if (view->measure.inputs.items[range.input].input->facts.stacks == STACKS_ARCS)
            estimate_input(view, &range);
        TRY(interrupt_check());
    }
    return NULL;
}
