#include "formats/perf/record_queue.h"

#include "base/bisect.h"
#include "base/memory.h"

void record_queue_add(struct record_queue *queue, const struct record *record, uint64_t time)
{
    struct timed_record entry = {*record, time, queue->arrivals++};
    if (record->is_transient)
        entry.record.body.data =
            memcpy(allocate(record->body.size, 1), record->body.data, record->body.size);
    bool is_change = record->type != PERF_RECORD_SAMPLE && !is_switch_or_exit(record);
    timed_record_vector *list = is_change ? &queue->changes : &queue->samples;
    vector_push(list, entry);
}

static void clear(timed_record_vector *list)
{
    vector_foreach (entry, list) {
        if (entry->record.is_transient)
            free((void *)entry->record.body.data);
    }
    list->count = 0;
}

static int compare_entries(const void *left, const void *right)
{
    const struct timed_record *a = left;
    const struct timed_record *b = right;
    return a->time != b->time ? COMPARE(a->time, b->time) : COMPARE(a->arrival, b->arrival);
}

static bool is_earlier(const void *change, const void *entry)
{
    return compare_entries(change, entry) < 0;
}

static size_t changes_before(const struct record_queue *queue, const struct timed_record *entry)
{
    return vector_count_preceding(&queue->changes, is_earlier, entry);
}

/* Moves the records of `list` up to `time` into queue->due. A record that n changes precede is
 * stored at index next_index[n], which is then advanced. */
static void distribute(struct record_queue *queue, timed_record_vector *list, uint64_t time,
                       size_t *next_index)
{
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++) {
        const struct timed_record *entry = &list->items[i];
        if (entry->time > time)
            list->items[kept++] = *entry;
        else
            queue->due
                .items[next_index[list == &queue->changes ? i : changes_before(queue, entry)]++] =
                *entry;
    }
    list->count = kept;
}

/* A counting sort of the samples by how many changes precede them. */
void record_queue_advance(struct record_queue *queue, uint64_t time)
{
    clear(&queue->due);
    vector_sort(&queue->changes, compare_entries);
    size_t due_changes = changes_before(queue, &(struct timed_record){.time = time, SIZE_MAX});
    AUTO_FREE size_t *next_index = NEW_ARRAY(size_t, due_changes + 1);
    vector_foreach (sample, &queue->samples) {
        if (sample->time <= time)
            next_index[changes_before(queue, sample)]++;
    }
    for (size_t i = 0; i <= due_changes; i++) {
        size_t group = next_index[i] + (i < due_changes);
        next_index[i] = queue->due.count;
        queue->due.count += group;
    }
    vector_reserve(&queue->due, queue->due.count);
    distribute(queue, &queue->samples, time, next_index);
    distribute(queue, &queue->changes, time, next_index);
}

void record_queue_deinit(struct record_queue *queue)
{
    timed_record_vector *lists[] = {&queue->samples, &queue->changes, &queue->due};
    for (size_t i = 0; i < ARRAY_LENGTH(lists); i++) {
        clear(lists[i]);
        vector_deinit(lists[i]);
    }
}
