#include "formats/perf/tally.h"

#include "base/memory.h"
#include "formats/perf/columns.h"

/* What perf asks for on x86-64, by which a file that names no architecture is known. */
enum { USUAL_X86_64_REGISTERS = 0xff0fff };

void tally_init(struct tally *tally, struct machine *machine)
{
    *tally = (struct tally){
        .reading = machine->metadata->reading,
        .events = &machine->metadata->events,
        .machine = machine,
        .chain = {.machine = machine},
        .first_time = UINT64_MAX,
    };
}

void tally_deinit(struct tally *tally)
{
    call_chain_deinit(&tally->chain);
    vector_foreach (column, &tally->columns) {
        vector_deinit(&column->values);
        vector_deinit(&column->counts);
    }
    vector_deinit(&tally->columns);
    key_pool_deinit(&tally->counters);
    vector_deinit(&tally->counter_values);
    vector_foreach (weights, &tally->deferred)
        vector_deinit(weights);
    vector_deinit(&tally->deferred);
}

static struct error *add_weight(struct tally *tally, struct sample sample, struct weight weight)
{
    if (weight.value > INT64_MAX)
        return overflow_error();
    vector_extend(&tally->columns, tally->events->list.count);
    struct column *column = &tally->columns.items[weight.event];
    int64_t value = (int64_t)weight.value;
    column->period = column->total_count == 0 || column->period == value ? value : 0;
    return column_add(column, input_intern_sample(tally->reading->input, sample), value, 1);
}

static deferred_vector *deferred_of(struct tally *tally, const struct thread *thread)
{
    vector_extend(&tally->deferred, tally->machine->threads.count);
    return &tally->deferred.items[thread - tally->machine->threads.items];
}

static struct error *add_or_defer(struct tally *tally, const struct thread *thread,
                                  struct deferred_weight entry)
{
    if (LIKELY(!tally->chain.is_deferred))
        return add_weight(tally, entry.sample, entry.weight);
    deferred_vector *waiting = deferred_of(tally, thread);
    vector_push(waiting, entry);
    return NULL;
}

static bool can_unwind(const struct tally *tally, const struct record *record,
                       const struct sample_fields *fields)
{
    const struct reading *reading = tally->reading;
    uint32_t architecture = reading->input->facts.architecture;
    if (fields->register_abi != PERF_SAMPLE_REGS_ABI_64 || record->big_endian)
        return false;
    if (!architecture)
        return fields->origin.event->user_register_mask == USUAL_X86_64_REGISTERS;
    return strings_equal(recording_string(reading->recording, architecture), "x86_64");
}

static struct slice lasting(struct stack_copies *copies, const struct record *record,
                            struct slice bytes)
{
    return record->is_transient ? (struct slice){arena_copy(&copies->storage, bytes), bytes.size}
                                : bytes;
}

/* Gives the sample's `stack_copy`. */
static uint32_t keep_stack_copy(struct tally *tally, const struct record *record,
                                const struct sample_fields *fields)
{
    struct input *input = tally->reading->input;
    if (!input->stack_copies) {
        input->stack_copies = NEW(struct stack_copies);
        vector_extend(&input->stack_copies->copies, FOREIGN_STACK_COPY);
    }
    struct stack_copies *copies = input->stack_copies;
    struct stack_copy copy = {
        .registers = fields->registers,
        .register_mask = fields->origin.event->user_register_mask,
        .space = tally->chain.process->space,
    };
    uint64_t leaf;
    if (!can_unwind(tally, record, fields) || !stack_copy_register(&copy, COPIED_IP, &leaf)) {
        if (tally->chain.frames.count == 0)
            call_chain_add_user_leaf(&tally->chain, fields->ip);
        return FOREIGN_STACK_COPY;
    }
    if (call_chain_is_stale(&tally->chain, leaf))
        return 0;
    tally->chain.process->is_space_shared = true;
    copy.registers = lasting(copies, record, fields->registers);
    copy.bytes = lasting(copies, record, fields->stack);
    vector_push(&copies->copies, copy);
    return (uint32_t)copies->copies.count;
}

static uint64_t increase_of(struct tally *tally, struct counter_key key, uint64_t value)
{
    uint32_t index = key_pool_intern(&tally->counters, &key);
    vector_extend(&tally->counter_values, index + 1);
    uint64_t previous = tally->counter_values.items[index];
    tally->counter_values.items[index] = value;
    return value >= previous ? value - previous : value;
}

static struct weight weight_of(const struct tally *tally, const struct event *event, uint64_t value)
{
    return (struct weight){.value = value, .event = (uint32_t)(event - tally->events->list.items)};
}

/* A sample that read counters weighs, under each of them, what that has gained since the last. */
static struct error *add_weights(struct tally *tally, const struct thread *thread,
                                 struct sample_fields *fields, struct deferred_weight entry)
{
    const struct event *leader = fields->origin.event;
    struct counter_key key = {.tid = event_has(leader, EVENT_INHERIT) ? fields->origin.tid : 0};
    uint64_t value;
    if (LIKELY(!sample_take_counter(fields, &key.id, &value))) {
        entry.weight = weight_of(tally, leader, fields->period);
        return add_or_defer(tally, thread, entry);
    }
    do {
        const struct event *event = events_find(tally->events, key.id);
        if (!event)
            return error_create(ERROR_INPUT, "a counter belongs to no recorded event");
        entry.weight = weight_of(tally, event, increase_of(tally, key, value));
        if (entry.weight.value)
            TRY(add_or_defer(tally, thread, entry));
    } while (sample_take_counter(fields, &key.id, &value));
    return NULL;
}

static struct error *intern_chain(struct tally *tally, uint32_t *stack)
{
    tally->deepest_stack = MAX(tally->deepest_stack, tally->chain.frames.count);
    return reading_intern_stack(tally->reading, id_list_of(&tally->chain.frames), stack);
}

struct error *tally_add_sample(struct tally *tally, const struct record *record)
{
    struct sample_fields fields;
    TRY(sample_fields_read(tally->events, record, &fields));
    if (fields.origin.time) {
        tally->first_time = MIN(tally->first_time, fields.origin.time);
        tally->last_time = MAX(tally->last_time, fields.origin.time);
    }
    struct machine *machine = tally->machine;
    struct thread *thread = machine_thread(machine, fields.origin.pid, fields.origin.tid);
    tally->chain.process = machine_process(machine, thread);
    if (tally->chain.process->program != NO_ID)
        machine->program_samples.items[tally->chain.process->program]++;

    unsigned mode = record->misc & PERF_RECORD_MISC_CPUMODE_MASK;
    call_chain_read(&tally->chain, &fields, mode);
    struct deferred_weight entry = {
        .sample.labels = machine_thread_labels(machine, thread),
        .cookie = tally->chain.cookie,
        .is_in_user_code = mode == PERF_RECORD_MISC_USER,
    };
    if (fields.register_abi && event_stack_source(fields.origin.event) == STACKS_COPIED)
        entry.sample.stack_copy = keep_stack_copy(tally, record, &fields);
    TRY(intern_chain(tally, &entry.sample.stack));
    struct error *error = add_weights(tally, thread, &fields, entry);
    return error ? error_context(error, "at byte %zu", record->offset) : NULL;
}

static struct error *add_user_part(struct tally *tally, struct deferred_weight *entry,
                                   struct byte_reader addresses)
{
    struct id_list known = recording_stack(tally->reading->recording, entry->sample.stack);
    tally->chain.frames.count = 0;
    for (size_t i = 0; i < known.count && !entry->is_in_user_code; i++)
        vector_push(&tally->chain.frames, known.items[i]);
    call_chain_add_user_part(&tally->chain, addresses);
    return tally->chain.frames.count ? intern_chain(tally, &entry->sample.stack) : NULL;
}

struct error *tally_add_deferred_chain(struct tally *tally, const struct record *record)
{
    struct origin origin;
    TRY(record_origin(tally->events, record, &origin));
    struct byte_reader reader = record_reader(record);
    uint64_t cookie = read_u64(&reader);
    struct slice addresses = read_array(&reader, read_u64(&reader), WORD_BYTES);
    TRY(record_check(record, &reader));

    struct thread *thread = machine_thread(tally->machine, origin.pid, origin.tid);
    tally->chain.process = machine_process(tally->machine, thread);
    deferred_vector *waiting = deferred_of(tally, thread);
    vector_foreach (entry, waiting) {
        if (entry->cookie == cookie)
            TRY(add_user_part(tally, entry, byte_reader_of(addresses, record->big_endian)));
        TRY(add_weight(tally, entry->sample, entry->weight));
    }
    waiting->count = 0;
    return NULL;
}

struct error *tally_finish(struct tally *tally)
{
    vector_foreach (waiting, &tally->deferred) {
        vector_foreach (entry, waiting)
            TRY(add_weight(tally, entry->sample, entry->weight));
    }
    struct input *input = tally->reading->input;
    if (tally->last_time > tally->first_time)
        input->facts.duration = (int64_t)MIN(tally->last_time - tally->first_time, INT64_MAX);
    if (input->stack_copies) {
        input->stack_copies->spaces = tally->machine->spaces;
        tally->machine->spaces = (address_space_vector){0};
    }
    vector_extend(&tally->columns, tally->events->list.count);
    return columns_publish(tally->reading, tally->events, tally->columns.items,
                           tally->deepest_stack);
}
