#include "record/sleepers.h"

static void plan_visit(struct sleepers *sleepers, uint32_t index)
{
    struct sleeper *sleeper = &sleepers->list.items[index];
    if (sleeper->is_blocked && !sleeper->is_unvisited)
        vector_push(&sleepers->unvisited, index);
    sleeper->is_unvisited |= sleeper->is_blocked;
}

static uint32_t index_of(struct sleepers *sleepers, uint32_t tid)
{
    uint32_t index = key_pool_intern(&sleepers->tids, &tid);
    vector_extend(&sleepers->list, sleepers->tids.count);
    return index;
}

void sleepers_note_sample(struct sleepers *sleepers, const struct origin *origin)
{
    uint32_t index = index_of(sleepers, origin->tid);
    struct sleeper *sleeper = &sleepers->list.items[index];
    sleeper->last_sample = MAX(sleeper->last_sample, origin->time);
}

void sleepers_note_switch(struct sleepers *sleepers, const struct origin *origin, uint16_t misc)
{
    uint32_t index = index_of(sleepers, origin->tid);
    struct sleeper *sleeper = &sleepers->list.items[index];
    if (!(misc & PERF_RECORD_MISC_SWITCH_OUT))
        sleeper->last_switch_in = MAX(sleeper->last_switch_in, origin->time);
    sleeper->copy_is_stale |= origin->time <= sleeper->copy_end;
    bool blocks =
        misc & PERF_RECORD_MISC_SWITCH_OUT && !(misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT);
    if (blocks)
        sleepers->last_block = MAX(sleepers->last_block, origin->time);
    if (origin->time < sleeper->last_switch)
        return;
    sleeper->thread = (struct thread_id){origin->pid, origin->tid};
    sleeper->last_switch = origin->time;
    sleeper->is_blocked = blocks;
    plan_visit(sleepers, index);
}

bool sleepers_know(const struct sleepers *sleepers, uint32_t tid)
{
    return key_pool_find(&sleepers->tids, &tid) != NO_ID;
}

static void add_good_copies(struct sleepers *sleepers, struct outbox *outbox)
{
    for (size_t i = 0; i < sleepers->copy_count; i++) {
        const struct sleeping_stack *copy = &sleepers->copies[i];
        const struct sleeper *sleeper = &sleepers->list.items[copy->sleeper];
        if (sleeper->copy_is_stale)
            plan_visit(sleepers, copy->sleeper);
        else
            outbox_add_wait_stack(outbox, origin_at(sleeper->thread, sleeper->copy_end),
                                  copy->entry, buffer_slice(&copy->bytes));
    }
    sleepers->copy_count = 0;
}

static void copy_stack(struct sleepers *sleepers, uint32_t index)
{
    struct sleeper *sleeper = &sleepers->list.items[index];
    struct sleeping_stack *copy = &sleepers->copies[sleepers->copy_count];
    if (!sleeper->is_blocked || sleeper->last_sample > sleeper->last_switch_in ||
        !procfs_kernel_entry(sleeper->thread, &copy->entry))
        return;
    procfs_copy_stack(sleeper->thread, copy->entry.stack_pointer, &copy->bytes);
    copy->sleeper = index;
    sleeper->copy_end = record_clock_now();
    sleeper->copy_is_stale = false;
    sleepers->copy_count++;
}

void sleepers_visit(struct sleepers *sleepers, struct outbox *outbox)
{
    add_good_copies(sleepers, outbox);
    id_vector *unvisited = &sleepers->unvisited;
    size_t visited = 0;
    uint64_t deadline = record_clock_now() + COPYING_TIME;
    for (; visited < unvisited->count && sleepers->copy_count < COPIES_PER_ROUND &&
           record_clock_now() < deadline;
         visited++) {
        sleepers->list.items[unvisited->items[visited]].is_unvisited = false;
        copy_stack(sleepers, unvisited->items[visited]);
    }
    unvisited->count -= visited;
    for (size_t i = 0; i < unvisited->count; i++)
        unvisited->items[i] = unvisited->items[visited + i];
}

void sleepers_deinit(struct sleepers *sleepers)
{
    key_pool_deinit(&sleepers->tids);
    vector_deinit(&sleepers->list);
    vector_deinit(&sleepers->unvisited);
    for (size_t i = 0; i < COPIES_PER_ROUND; i++)
        buffer_deinit(&sleepers->copies[i].bytes);
}
