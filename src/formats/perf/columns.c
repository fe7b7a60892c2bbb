#include "formats/perf/columns.h"

#include "formats/perf/call_chain.h"

static bool is_name_taken(const struct reading *reading, const struct buffer *name)
{
    uint32_t id = blob_pool_find(&reading->recording->strings, buffer_slice(name));
    vector_foreach (column, &reading->input->columns) {
        if (column->type == id)
            return true;
    }
    return false;
}

static struct error *publish(struct reading *reading, const struct event *event,
                             struct column *sums)
{
    AUTO_BUFFER struct buffer name = {0};
    if (event->name)
        buffer_add_text(&name, recording_string(reading->recording, event->name));
    else
        event_describe(event, &name);
    /* Sample types are matched by name, and different events must never be added. */
    if (is_name_taken(reading, &name))
        buffer_format(&name, "#%zu", reading->input->columns.count + 1);

    size_t index;
    TRY(reading_add_column(reading, buffer_text(&name),
                           event_is_clock(event) ? "nanoseconds" : "count", &index));
    struct column *column = &reading->input->columns.items[index];
    sums->type = column->type;
    sums->unit = column->unit;
    sums->scale = column->scale;
    *column = *sums;
    *sums = (struct column){0};
    return NULL;
}

static bool has_samples(const struct column *column)
{
    return column->total_count > 0;
}

/* Of the events' ways to get stacks, the input states the one that takes the most work. */
static int effort_of(enum stack_source source)
{
    static const int efforts[] = {
        [STACKS_UNCHECKED] = 1, [STACKS_LBR] = 2, [STACKS_FRAME_POINTERS] = 3, [STACKS_COPIED] = 4};
    return efforts[source];
}

static void note_stack_source(struct facts *facts, const struct event *event, size_t deepest_stack)
{
    enum stack_source source = event_stack_source(event);
    if (effort_of(source) > effort_of(facts->stacks))
        facts->stacks = source;
    if (source != STACKS_FRAME_POINTERS)
        return;
    /* Without a limit of its own an event has the system's, which may have been raised. */
    size_t limit = event->max_stack ? event->max_stack : MAX(PERF_MAX_STACK_DEPTH, deepest_stack);
    facts->depth_limit = MAX(facts->depth_limit, (uint32_t)limit);
}

struct error *columns_publish(struct ledger *ledger, const struct events *events)
{
    struct reading *reading = ledger->reading;
    vector_extend(&ledger->columns, events->list.count);
    struct column *columns = ledger->columns.items;
    struct input *input = reading->input;
    if (events->list.count == 0)
        return error_create(ERROR_INPUT, "at byte %zu: the file ends before it names any event",
                            reading->bytes.size);
    input->facts.stacks = STACKS_ABSENT;
    bool reads_groups = false;
    for (size_t i = 0; i < events->list.count; i++) {
        const struct event *event = &events->list.items[i];
        if (!has_samples(&columns[i]) && input->samples.count > 0)
            continue;
        note_stack_source(&input->facts, event, ledger->deepest_stack);
        /* The members of a group that is read with each sample have the stacks of its leader. */
        reads_groups |= (event->sample_type & PERF_SAMPLE_READ) != 0;
        columns[i].lacks_call_chains = event_stack_source(event) == STACKS_ABSENT && !reads_groups;
        TRY(publish(reading, event, &columns[i]));
    }
    return NULL;
}
