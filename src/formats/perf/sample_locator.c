#include "formats/perf/sample_locator.h"

#include "base/memory.h"

void sample_locator_init(struct sample_locator *locator, struct machine *machine)
{
    *locator = (struct sample_locator){
        .machine = machine,
        .events = &machine->metadata->events,
        .first_time = UINT64_MAX,
    };
    call_chain_init(&locator->chain, machine);
}

void sample_locator_deinit(struct sample_locator *locator)
{
    call_chain_deinit(&locator->chain);
    batch_deinit(&locator->batch);
    key_pool_deinit(&locator->counters);
    vector_deinit(&locator->counter_values);
    vector_foreach (deferral, &locator->deferrals)
        batch_deinit(&deferral->batch);
    vector_deinit(&locator->deferrals);
}

static struct deferral *deferral_of(struct sample_locator *locator, const struct thread *thread)
{
    vector_extend(&locator->deferrals, locator->machine->threads.count);
    return &locator->deferrals.items[thread - locator->machine->threads.items];
}

/* A sample that was taken in user code has only its leaf so far. */
static void end_deferral(struct sample_locator *locator, struct deferral *deferral,
                         struct byte_reader addresses)
{
    const struct recording *recording = locator->machine->recording;
    struct call_chain *chain = &locator->chain;
    vector_foreach (entry, &deferral->batch.entries) {
        struct id_list known = batch_frames(&deferral->batch, entry);
        uint32_t module = known.count ? recording_location(recording, known.items[0])->module : 0;
        chain->frames.count = 0;
        if (recording_module(recording, module)->kind == MODULE_KERNEL)
            id_vector_append(&chain->frames, known);
        call_chain_add_user_part(chain, addresses);
        batch_add(&locator->batch, *entry, id_list_of(&chain->frames));
    }
    batch_clear(&deferral->batch);
}

static void abandon_deferral(struct sample_locator *locator, struct deferral *deferral)
{
    vector_foreach (entry, &deferral->batch.entries)
        batch_add(&locator->batch, *entry, batch_frames(&deferral->batch, entry));
    batch_clear(&deferral->batch);
}

/* Where the entries of the sample that was just read go. */
static struct batch *destination(struct sample_locator *locator, const struct thread *thread)
{
    if (LIKELY(!locator->chain.is_deferred))
        return &locator->batch;
    struct deferral *deferral = deferral_of(locator, thread);
    if (deferral->cookie != locator->chain.cookie)
        abandon_deferral(locator, deferral);
    deferral->cookie = locator->chain.cookie;
    return &deferral->batch;
}

static struct slice lasting(struct stack_copies *copies, const struct record *record,
                            struct slice bytes)
{
    return record->is_transient ? (struct slice){arena_copy(&copies->storage, bytes), bytes.size}
                                : bytes;
}

/* Gives the sample's `stack_copy`. */
static uint32_t keep_stack_copy(struct sample_locator *locator, const struct record *record,
                                const struct sample_fields *fields)
{
    struct input *input = locator->machine->input;
    if (!input->stack_copies)
        input->stack_copies = NEW(struct stack_copies);
    struct stack_copies *copies = input->stack_copies;
    const struct process *process = locator->chain.process;
    struct stack_copy copy = {
        .registers = lasting(copies, record, fields->registers),
        .register_mask = fields->origin.event->user_register_mask,
        .bytes = lasting(copies, record, fields->stack),
        .space = process->space,
        .is_32_bit = fields->register_abi == PERF_SAMPLE_REGS_ABI_32,
        .big_endian = record->big_endian,
        .stops_early = fields->stack_stops_early,
        .replaces_stack = record_mode(record) == PERF_RECORD_MISC_USER,
        .is_in_exec = process->is_in_exec,
    };
    space_history_freeze(&locator->machine->spaces, copy.space);
    vector_push(&copies->copies, copy);
    return (uint32_t)copies->copies.count;
}

static uint64_t increase_of(struct sample_locator *locator, struct counter_key key, uint64_t value)
{
    uint32_t index = key_pool_intern(&locator->counters, &key);
    vector_extend(&locator->counter_values, index + 1);
    uint64_t previous = locator->counter_values.items[index];
    locator->counter_values.items[index] = value;
    return value >= previous ? value - previous : value;
}

/* A sample that read counters weighs, under each of them, what that has gained since the last. */
static struct error *add_entries(struct sample_locator *locator, struct sample_fields *fields,
                                 struct entry entry, struct batch *batch)
{
    const struct event *event = fields->origin.event;
    struct counter_key key = {.tid = event_has(event, EVENT_INHERIT) ? fields->origin.tid : 0};
    uint64_t value;
    if (LIKELY(!sample_take_counter(fields, &key.id, &value))) {
        entry.event = (uint32_t)(event - locator->events->list.items);
        entry.value = fields->period;
        batch_add(batch, entry, id_list_of(&locator->chain.frames));
        return NULL;
    }
    do {
        event = events_find(locator->events, key.id);
        if (!event)
            return error_create(ERROR_INPUT, "at byte %zu: a counter belongs to no recorded event",
                                entry.offset);
        entry.event = (uint32_t)(event - locator->events->list.items);
        entry.value = increase_of(locator, key, value);
        if (entry.value)
            batch_add(batch, entry, id_list_of(&locator->chain.frames));
    } while (sample_take_counter(fields, &key.id, &value));
    return NULL;
}

struct error *locate_sample(struct sample_locator *locator, const struct record *record)
{
    struct sample_fields fields;
    TRY(sample_fields_read(locator->events, record, &fields));
    if (fields.origin.time) {
        locator->first_time = MIN(locator->first_time, fields.origin.time);
        locator->last_time = MAX(locator->last_time, fields.origin.time);
    }
    struct machine *machine = locator->machine;
    struct thread *thread = machine_thread(machine, fields.origin.pid, fields.origin.tid);
    locator->chain.process = machine_process(machine, thread);
    if (locator->chain.process->program != NO_ID)
        machine->program_samples.items[locator->chain.process->program]++;

    call_chain_read(&locator->chain, &fields, record_mode(record));
    struct entry entry = {
        .sample.labels = machine_thread_labels(machine, thread),
        .offset = record->offset,
    };
    if (fields.register_abi && event_stack_source(fields.origin.event) == STACKS_COPIED)
        entry.sample.stack_copy = keep_stack_copy(locator, record, &fields);
    return add_entries(locator, &fields, entry, destination(locator, thread));
}

struct error *locate_deferred_chain(struct sample_locator *locator, const struct record *record)
{
    struct origin origin;
    TRY(record_origin(locator->events, record, &origin));
    struct byte_reader reader = record_reader(record);
    uint64_t cookie = read_u64(&reader);
    struct slice addresses = read_array(&reader, read_u64(&reader), WORD_BYTES);
    TRY(record_check(record, &reader));

    struct thread *thread = machine_thread(locator->machine, origin.pid, origin.tid);
    locator->chain.process = machine_process(locator->machine, thread);
    struct deferral *deferral = deferral_of(locator, thread);
    if (deferral->cookie == cookie && addresses.size)
        end_deferral(locator, deferral, byte_reader_of(addresses, record->big_endian));
    return NULL;
}

void sample_locator_finish(struct sample_locator *locator)
{
    vector_foreach (deferral, &locator->deferrals)
        abandon_deferral(locator, deferral);
    struct input *input = locator->machine->input;
    if (locator->last_time > locator->first_time)
        input->facts.duration = (int64_t)MIN(locator->last_time - locator->first_time, INT64_MAX);
    if (input->stack_copies) {
        input->stack_copies->spaces = locator->machine->spaces;
        locator->machine->spaces = (struct space_history){0};
    }
}
