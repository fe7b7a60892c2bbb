#include "analysis/view/tally.h"

#include "base/interrupt.h"
#include "base/memory.h"
#include "base/parallel.h"

enum { FEWEST_SAMPLES_IN_PART = 4096, SAMPLES_BETWEEN_CHECKS = 4096 };
enum { SEEN_CALLED = 1, SEEN_INLINED = 2 };

struct counter {
    int64_t cum;
    uint32_t last_sample; /* the index of the last sample that added to `cum`, plus one */
    uint32_t seen;
};

struct part {
    struct counter *counters;
    int64_t *flats;
};

struct pass {
    const struct view *view;
    const value_vector *weights;
    const struct mapped_frame *frame_map; /* for tally_buckets, each `node` is a bucket */
    size_t node_count;
    struct part *parts;
    size_t part_count;
};

size_t view_part_count(const struct view *view)
{
    size_t worthwhile = view->samples.count / FEWEST_SAMPLES_IN_PART;
    size_t available = worthwhile > 1 ? parallel_thread_count() : 1;
    return MAX(MIN(worthwhile, available), 1);
}

static void count_stack(const struct mapped_frame *frame_map, struct id_list stack,
                        uint32_t sample_number, int64_t weight, struct counter *counters)
{
    for (size_t i = 0; i < stack.count; i++) {
        struct mapped_frame frame = frame_map[stack.items[i]];
        struct counter *counter = &counters[frame.node];
        /* Adds the weight once for each sample. An `if` here would often be mispredicted. */
        counter->cum += weight & -(int64_t)(counter->last_sample != sample_number);
        counter->last_sample = sample_number;
        counter->seen |= frame.flags & FRAME_INLINED ? SEEN_INLINED : SEEN_CALLED;
    }
}

static void count_part(void *context, size_t index)
{
    const struct pass *pass = context;
    const struct view *view = pass->view;
    struct part part = {
        .counters = NEW_ARRAY(struct counter, pass->node_count),
        .flats = NEW_ARRAY(int64_t, pass->node_count),
    };
    pass->parts[index] = part;
    AUTO_VECTOR id_vector stack = {0};
    size_t end = view_part_start(view, index + 1, pass->part_count);
    for (size_t i = view_part_start(view, index, pass->part_count); i < end; i++) {
        if (i % SAMPLES_BETWEEN_CHECKS == 0 && interrupt_pending())
            return;
        int64_t weight = pass->weights->items[i];
        if (weight == 0)
            continue;
        view_stack(view, &view->samples.items[i], &stack);
        if (stack.count)
            part.flats[pass->frame_map[stack.items[0]].node] += weight;
        count_stack(pass->frame_map, id_list_of(&stack), (uint32_t)i + 1, weight, part.counters);
    }
}

static struct error *run_pass(struct pass pass, struct cost **costs)
{
    pass.part_count = view_part_count(pass.view);
    AUTO_FREE struct part *parts = pass.parts = NEW_ARRAY(struct part, pass.part_count);
    parallel_for(pass.part_count, count_part, &pass);

    *costs = NEW_ARRAY(struct cost, pass.node_count);
    for (const struct part *part = parts; part < parts + pass.part_count; part++) {
        for (size_t node = 0; node < pass.node_count; node++) {
            struct cost *cost = &(*costs)[node];
            cost->flat += part->flats[node];
            cost->cum += part->counters[node].cum;
            cost->is_ever_called |= (part->counters[node].seen & SEEN_CALLED) != 0;
            cost->is_ever_inlined |= (part->counters[node].seen & SEEN_INLINED) != 0;
        }
        free(part->counters);
        free(part->flats);
    }
    return interrupt_check();
}

struct error *tally(const struct view *view, const value_vector *weights, struct cost **costs)
{
    return run_pass((struct pass){view, weights, view->frame_map.items, view->nodes.count}, costs);
}

struct error *tally_buckets(const struct view *view, const value_vector *weights,
                            struct buckets buckets, struct cost **costs)
{
    AUTO_FREE struct mapped_frame *frame_map =
        NEW_ARRAY(struct mapped_frame, view->frame_map.count);
    for (size_t i = 0; i < view->frame_map.count; i++)
        frame_map[i].node = buckets.of_frame[i];
    return run_pass((struct pass){view, weights, frame_map, buckets.count}, costs);
}
