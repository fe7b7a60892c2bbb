#include "formats/perf/columns.h"

#include <inttypes.h>

#include "base/memory.h"
#include "formats/perf/call_chain.h"
#include "formats/perf/pmu_sums.h"
#include "profile/event_name.h"

/* MAX_STACKS in perf's BPF program. */
enum { OFF_CPU_DEPTH_LIMIT = 32 };

static uint32_t plain_name(const struct metadata *metadata, const struct event *event)
{
    if (event->is_off_cpu)
        return event->name;
    AUTO_BUFFER struct buffer name = {0};
    if (event->name)
        event_name_write_with_level(
            blob_pool_get(&metadata->builder->recording->strings, event->name),
            event_has(event, EVENT_EXCLUDE_USER), event_has(event, EVENT_EXCLUDE_KERNEL), &name);
    else
        event_describe(event, &name);
    return builder_intern_string(metadata->builder, buffer_slice(&name));
}

static uint32_t name_with_pmu(const struct metadata *metadata, uint32_t name, uint32_t pmu)
{
    const struct blob_pool *strings = &metadata->builder->recording->strings;
    struct event_name parts = event_name_parse(blob_pool_get(strings, name));
    if (parts.pmu.size)
        return name;
    uint32_t known = id_map_get(&metadata->pmu_names, pmu);
    AUTO_FREE char *numbered = string_format("pmu%" PRIu32, pmu);
    parts.pmu = known == NO_ID ? slice_of(numbered) : blob_pool_get(strings, known);
    AUTO_BUFFER struct buffer text = {0};
    event_name_write(&parts, &text);
    return builder_intern_string(metadata->builder, buffer_slice(&text));
}

/* Fills `names` with each event's name, as a string id. Some versions of perf, and the user's own
 * `name=`, give one name to the events of several PMUs. Such names get their PMU, as in
 * cpu_core/cycles/, which is how other versions write them. */
static void name_events(const struct metadata *metadata, id_vector *names)
{
    enum { SEVERAL_PMUS = 0 };
    CLEANUP(id_map_deinit) struct id_map pmu_of_name = {0};
    vector_foreach (event, &metadata->events.list) {
        vector_push(names, plain_name(metadata, event));
        uint32_t pmu = event_pmu(event);
        uint32_t earlier = id_map_get(&pmu_of_name, vector_last(names));
        if (pmu)
            id_map_set(&pmu_of_name, vector_last(names),
                       earlier == NO_ID || earlier == pmu ? pmu : SEVERAL_PMUS);
    }
    for (size_t i = 0; i < names->count; i++) {
        uint32_t pmu = event_pmu(&metadata->events.list.items[i]);
        if (pmu && id_map_get(&pmu_of_name, names->items[i]) == SEVERAL_PMUS)
            names->items[i] = name_with_pmu(metadata, names->items[i], pmu);
    }
}

static struct error *publish(struct recording_builder *builder, uint32_t name,
                             const struct event *event, struct column *sums)
{
    size_t index;
    TRY(add_event_column(builder, recording_string(builder->recording, name), event_unit(event),
                         &index));
    column_move(&builder->input->columns.items[index], sums);
    return NULL;
}

/* Makes the first event's column the default. If that event had no samples on its own PMU, the same
 * event on another PMU is chosen. */
static void choose_default(struct recording_builder *builder, uint32_t first_name)
{
    const struct blob_pool *strings = &builder->recording->strings;
    struct input *input = builder->input;
    struct event_name first = event_name_parse(blob_pool_get(strings, first_name));
    for (size_t i = input->columns.count; i-- > 0;) {
        struct event_name name =
            event_name_parse(blob_pool_get(strings, input->columns.items[i].type));
        if (event_names_count_alike(&name, &first))
            input->default_column = i;
    }
}

/* Ranks the stack sources by how much checking their stacks need. Events may have different
 * sources, but an input has only one. It takes the highest, whose checks can handle the others. */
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
    /* An event without max_stack has the limit of kernel.perf_event_max_stack, which may have been
     * raised from its default. */
    size_t limit = event->max_stack ? event->max_stack : MAX(PERF_MAX_STACK_DEPTH, deepest_stack);
    if (event->is_off_cpu)
        limit = OFF_CPU_DEPTH_LIMIT;
    facts->depth_limit = MAX(facts->depth_limit, (uint32_t)limit);
}

struct error *columns_publish(struct merger *merger, const struct metadata *metadata)
{
    const struct events *events = &metadata->events;
    struct input *input = merger->builder->input;
    AUTO_VECTOR id_vector names = {0};
    name_events(metadata, &names);
    vector_extend(&merger->columns, events->list.count);
    input->facts.stacks = STACKS_ABSENT;
    bool reads_groups = false;
    for (size_t i = 0; i < names.count; i++) {
        const struct event *event = &events->list.items[i];
        struct column *column = &merger->columns.items[i];
        if (column->total_count == 0 && input->samples.count > 0)
            continue;
        note_stack_source(&input->facts, event, merger->deepest_stack);
        /* The members of a group that is read with each sample have the stacks of its leader. */
        reads_groups |= (event->sample_type & PERF_SAMPLE_READ) != 0;
        column->depth_limit = event->is_off_cpu ? OFF_CPU_DEPTH_LIMIT : 0;
        column->lacks_call_chains = event_stack_source(event) == STACKS_ABSENT && !reads_groups;
        TRY(publish(merger->builder, names.items[i], event, column));
    }
    choose_default(merger->builder, names.count ? names.items[0] : 0);
    return add_pmu_sums(merger->builder);
}
