/* Estimated stacks for an input that has only call arcs, so that filters and trees work on it.
 *
 * Each leaf's cost is cut into small parcels, and each parcel climbs to a root, choosing among the
 * callers in proportion to their arcs. Flat values stay exact. */
#include <math.h>

#include "analysis/view/view_parts.h"
#include "base/adjacency.h"
#include "base/bisect.h"
#include "base/interrupt.h"
#include "base/memory.h"

enum { PARCELS = 20000, FEWEST_PARCELS = 1000 }; /* for all inputs together, and for each */
enum { DEEPEST_ESTIMATE = 512, TRIES_TO_LEAVE_CYCLE = 8 };

/* Its multiples spread more evenly over [0, 1) than random numbers, and are the same each run. */
#define GOLDEN_FRACTION 0.6180339887498949

struct call {
    uint32_t caller; /* a function */
    uint32_t callee;
    uint32_t site; /* a location */
    double weight;
};

struct climber {
    double phase;
    uint32_t way_out;    /* the call on a shortest way to a root, plus one */
    uint32_t last_climb; /* the latest that passed through it */
    int64_t room;        /* in its current parcel */
    struct id_list sites;
};

struct estimate {
    struct view *view;
    VECTOR(struct call) calls;
    struct grouping incoming;
    /* In step with incoming.items: the weight of a callee's calls, up to and with each. */
    VECTOR(double) weights_so_far;
    struct climber *functions;
    uint32_t climbs;
    id_vector sites;
};

static uint32_t function_at(const struct view *view, uint32_t location)
{
    return view->frames->all.items[view_outermost_step(view, location)].function;
}

/* Where the next source's share of the view starts. Both lists are in the order of the sources. */
struct cursor {
    uint32_t source;
    uint32_t sample;
    size_t arc;
};

static void gather_calls(struct estimate *estimate, struct cursor *next)
{
    const struct view *view = estimate->view;
    bool has_values = view->measure.sources.items[next->source].input->arcs_have_values;
    while (next->arc < view->arcs.count && view->arcs.items[next->arc].source == next->source) {
        const struct view_arc *arc = &view->arcs.items[next->arc++];
        struct call call = {function_at(view, arc->caller), function_at(view, arc->callee),
                            arc->caller, (double)(has_values ? arc->value : arc->calls)};
        if (call.caller != call.callee && !arc->reenters && call.weight > 0)
            vector_push(&estimate->calls, call);
    }
    size_t function_count = view->frames->functions.all.count;
    grouping_init_by(&estimate->incoming, function_count, &estimate->calls, callee);
    double sum = 0;
    for (size_t i = 0; i < estimate->calls.count; i++) {
        const struct call *call = &estimate->calls.items[estimate->incoming.items[i]];
        sum = call->weight + (i == estimate->incoming.first[call->callee] ? 0 : sum);
        vector_push(&estimate->weights_so_far, sum);
    }
}

static void find_ways_out(struct estimate *estimate)
{
    size_t function_count = estimate->view->frames->functions.all.count;
    CLEANUP(grouping_deinit) struct grouping outgoing;
    grouping_init_by(&outgoing, function_count, &estimate->calls, caller);
    AUTO_VECTOR id_vector queue = {0};
    for (uint32_t function = 0; function < function_count; function++) {
        estimate->functions[function].phase = fmod(function * M_SQRT2, 1);
        if (grouping_items(&estimate->incoming, function).count == 0)
            vector_push(&queue, function);
    }
    for (size_t next = 0; next < queue.count; next++) {
        struct id_list calls = grouping_items(&outgoing, queue.items[next]);
        for (size_t i = 0; i < calls.count; i++) {
            uint32_t callee = estimate->calls.items[calls.items[i]].callee;
            if (!estimate->functions[callee].way_out) {
                estimate->functions[callee].way_out = calls.items[i] + 1;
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
static const struct call *choose_call(struct estimate *estimate, uint32_t function)
{
    struct id_list choices = grouping_items(&estimate->incoming, function);
    if (choices.count == 0)
        return NULL;
    const double *weights = &estimate->weights_so_far.items[estimate->incoming.first[function]];
    double *phase = &estimate->functions[function].phase;
    for (size_t try = 0; try < TRIES_TO_LEAVE_CYCLE; try++) {
        *phase += *phase + GOLDEN_FRACTION < 1 ? GOLDEN_FRACTION : GOLDEN_FRACTION - 1;
        double point = *phase * weights[choices.count - 1];
        size_t choice =
            count_preceding(weights, choices.count - 1, sizeof *weights, is_at_most, &point);
        const struct call *call = &estimate->calls.items[choices.items[choice]];
        if (estimate->functions[call->caller].last_climb != estimate->climbs)
            return call;
    }
    return NULL;
}

/* The call sites above the function, innermost first. */
static struct id_list climb(struct estimate *estimate, uint32_t function)
{
    estimate->climbs++;
    estimate->sites.count = 0;
    bool is_leaving = false;
    while (estimate->sites.count < DEEPEST_ESTIMATE) {
        struct climber *here = &estimate->functions[function];
        here->last_climb = estimate->climbs;
        const struct call *call = is_leaving ? NULL : choose_call(estimate, function);
        if (!call && !here->way_out)
            break;
        is_leaving = !call;
        call = call ? call : &estimate->calls.items[here->way_out - 1];
        vector_push(&estimate->sites, call->site);
        function = call->caller;
    }
    struct slice bytes = {(char *)estimate->sites.items, estimate->sites.count * sizeof(uint32_t)};
    return (struct id_list){(void *)arena_copy(&estimate->view->storage, bytes),
                            estimate->sites.count};
}

static void set_stack(struct view *view, size_t index, struct id_list sites)
{
    struct view_sample *sample = &view->samples.items[index];
    uint32_t *locations = arena_allocate(&view->storage, (1 + sites.count) * sizeof *locations);
    locations[0] = sample->locations[0];
    memcpy(locations + 1, sites.items, sites.count * sizeof *locations);
    sample->locations = locations;
    sample->depth = 1 + (uint32_t)sites.count;
}

/* The sample keeps its first parcel, and the others become new samples. */
static void spread_sample(struct estimate *estimate, size_t index, int64_t parcel)
{
    struct view *view = estimate->view;
    uint32_t function = function_at(view, view->samples.items[index].locations[0]);
    struct climber *leaf = &estimate->functions[function];
    int64_t sign = view->values.items[index] < 0 ? -1 : 1;
    int64_t left = llabs(view->values.items[index]);
    do {
        if (leaf->room <= 0) {
            leaf->sites = climb(estimate, function);
            leaf->room = parcel;
        }
        /* Under `mean` a value must stay with its divisor. */
        int64_t taken = view->settings.mean ? left : MIN(left, leaf->room);
        leaf->room -= taken;
        left -= taken;
        set_stack(view, index, leaf->sites);
        view->values.items[index] = sign * taken;
        if (left) {
            vector_push(&view->samples, view->samples.items[index]);
            vector_push(&view->values, 0);
            vector_push(&view->counts, 0);
            index = view->samples.count - 1;
        }
    } while (left);
}

static void estimate_source(struct view *view, struct cursor *next, size_t sample_count)
{
    AUTO_FREE struct climber *functions =
        NEW_ARRAY(struct climber, view->frames->functions.all.count);
    struct estimate estimate = {.view = view, .functions = functions};
    gather_calls(&estimate, next);
    find_ways_out(&estimate);

    AUTO_VECTOR id_vector leaves = {0};
    int64_t total = 0;
    for (; next->sample < sample_count && view->samples.items[next->sample].source <= next->source;
         next->sample++) {
        const struct view_sample *sample = &view->samples.items[next->sample];
        if (sample->source == next->source && sample->depth == 1) {
            vector_push(&leaves, next->sample);
            total += llabs(view->values.items[next->sample]);
        }
    }
    vector_foreach (leaf, &leaves)
        spread_sample(&estimate, *leaf,
                      total / (int64_t)MAX(PARCELS / view->measure.sources.count, FEWEST_PARCELS) +
                          1);
    vector_deinit(&estimate.calls);
    vector_deinit(&estimate.weights_so_far);
    grouping_deinit(&estimate.incoming);
    vector_deinit(&estimate.sites);
}

struct error *view_estimate_stacks(struct view *view)
{
    size_t sample_count = view->samples.count;
    for (struct cursor next = {0}; next.source < view->measure.sources.count; next.source++) {
        if (view->measure.sources.items[next.source].input->arcs.count)
            estimate_source(view, &next, sample_count);
        TRY(interrupt_check());
    }
    return NULL;
}
