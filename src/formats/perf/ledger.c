#include "formats/perf/ledger.h"

/* The hash tables outgrow every cache, so their slots are asked for this far ahead. */
enum { PREFETCH_DISTANCE = 12 };

void batch_add(struct batch *batch, struct entry entry, struct id_list frames)
{
    entry.first_frame = batch->frames.count;
    entry.frame_count = frames.count;
    vector_push(&batch->entries, entry);
    id_vector_append(&batch->frames, frames);
}

void batch_clear(struct batch *batch)
{
    batch->entries.count = 0;
    batch->frames.count = 0;
}

void batch_deinit(struct batch *batch)
{
    vector_deinit(&batch->entries);
    vector_deinit(&batch->frames);
}

static struct error *intern_stacks(struct ledger *ledger, struct batch *batch)
{
    const struct blob_pool *stacks = &ledger->reading->recording->stacks;
    for (size_t i = 0; i < batch->entries.count; i++) {
        struct entry *entry = &batch->entries.items[i];
        if (i + PREFETCH_DISTANCE < batch->entries.count) {
            struct id_list later = batch_frames(batch, entry + PREFETCH_DISTANCE);
            id_table_prefetch(&stacks->index, later.items, later.count * sizeof *later.items);
        }
        ledger->deepest_stack = MAX(ledger->deepest_stack, entry->frame_count);
        TRY(reading_intern_stack(ledger->reading, batch_frames(batch, entry),
                                 &entry->sample.stack));
    }
    return NULL;
}

static struct error *add_value(struct ledger *ledger, const struct entry *entry)
{
    if (entry->value > INT64_MAX)
        return overflow_error();
    vector_extend(&ledger->columns, entry->event + 1);
    struct column *column = &ledger->columns.items[entry->event];
    int64_t value = (int64_t)entry->value;
    column->period = column->total_count == 0 || column->period == value ? value : 0;
    return column_add(column, input_intern_sample(ledger->reading->input, entry->sample), value, 1);
}

struct error *ledger_enter(struct ledger *ledger, struct batch *batch)
{
    TRY(intern_stacks(ledger, batch));
    for (size_t i = 0; i < batch->entries.count; i++) {
        const struct entry *entry = &batch->entries.items[i];
        struct error *error = add_value(ledger, entry);
        if (error)
            return error_context(error, "at byte %zu", entry->offset);
    }
    batch_clear(batch);
    return NULL;
}

void ledger_deinit(struct ledger *ledger)
{
    vector_foreach (column, &ledger->columns) {
        vector_deinit(&column->values);
        vector_deinit(&column->counts);
    }
    vector_deinit(&ledger->columns);
}
