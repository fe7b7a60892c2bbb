#include "formats/perf/call_chain.h"

#include "base/memory.h"

#define CONTEXT_USER_DEFERRED ((uint64_t)-640)

enum { FEWEST_MEMO_BITS = 10, MOST_MEMO_BITS = 18, FILE_BYTES_PER_SLOT = 256 };

struct known_address {
    uint64_t address;
    uint32_t meaning; /* the version of the process, and whether it is a return address */
    uint32_t location;
};

void call_chain_init(struct call_chain *chain, struct machine *machine)
{
    size_t wanted = machine->metadata->reading->bytes.size / FILE_BYTES_PER_SLOT;
    unsigned bits = FEWEST_MEMO_BITS;
    while (bits < MOST_MEMO_BITS && wanted >> bits)
        bits++;
    *chain = (struct call_chain){
        .machine = machine,
        .memo = NEW_ARRAY(struct known_address, (size_t)1 << bits),
        .memo_shift = 64 - bits,
    };
}

static struct known_address *slot_of(const struct call_chain *chain, uint64_t address)
{
    return &chain->memo[address * FIBONACCI_MULTIPLIER >> chain->memo_shift];
}

/* Addresses near the root recur, and those near the leaf seldom do. The leaf and its first callers
 * are among the first words of a usual sample, and asking for a few slots in vain costs little. */
void call_chain_prefetch(const struct call_chain *chain, const struct record *record)
{
    enum { WORDS_BEFORE_CHAIN = 6, WORDS_PREFETCHED = 8 };
    struct byte_reader words = record_reader(record);
    __builtin_prefetch(slot_of(chain, read_u64(&words)));
    read_array(&words, WORDS_BEFORE_CHAIN, WORD_BYTES);
    for (size_t i = 0; i < WORDS_PREFETCHED; i++)
        __builtin_prefetch(slot_of(chain, read_u64(&words)));
}

enum stack_source event_stack_source(const struct event *event)
{
    uint64_t type = event->sample_type;
    if (type & PERF_SAMPLE_REGS_USER && type & PERF_SAMPLE_STACK_USER)
        return STACKS_COPIED;
    if (!(type & PERF_SAMPLE_CALLCHAIN))
        return STACKS_ABSENT;
    return event_has(event, EVENT_EXCLUDE_USER_CHAIN) ? STACKS_UNCHECKED : STACKS_FRAME_POINTERS;
}

static uint32_t locate_in_module(struct machine *machine, uint32_t module, uint64_t address,
                                 unsigned flags)
{
    struct location location = {
        .offset = address - !!(flags & LOCATION_RETURN), .module = module, .flags = flags};
    return recording_intern_location(machine->recording, location);
}

static uint32_t locate_and_remember(struct machine *machine, const struct process *process,
                                    struct known_address wanted, struct known_address *slot)
{
    unsigned flags = wanted.meaning & LOCATION_RETURN;
    uint64_t inside = wanted.address - !!flags;
    const struct address_space *space =
        space_history_layer(&machine->spaces, process->space, inside);
    bool is_mapped = address_space_find(space, inside);
    if (process == &machine->kernel && !is_mapped)
        wanted.location =
            locate_in_module(machine, machine_kernel_image(machine), wanted.address, flags);
    else
        wanted.location =
            address_space_locate(space, machine->recording, machine->input, wanted.address, flags);
    /* A mapping that fills a hole leaves the version as it is. */
    if (is_mapped || process == &machine->kernel)
        *slot = wanted;
    return wanted.location;
}

static inline uint32_t locate(struct call_chain *chain, const struct process *process,
                              uint64_t address, unsigned flags)
{
    struct known_address wanted = {address, process->version << 1 | flags};
    struct known_address *slot = slot_of(chain, address);
    if (LIKELY(slot->address == address && slot->meaning == wanted.meaning))
        return slot->location;
    return locate_and_remember(chain->machine, process, wanted, slot);
}

/* The file has no maps of virtual machines, and the host's would give their code wrong names. */
static uint32_t locate_foreign(struct machine *machine, unsigned mode, uint64_t address,
                               unsigned flags)
{
    const char *name = mode == PERF_RECORD_MISC_HYPERVISOR ? "[hypervisor]" : "[guest]";
    struct module module = {
        .kind = MODULE_FILE,
        .offsets = OFFSETS_MEANINGLESS,
        .path = recording_intern_text(machine->recording, name),
    };
    uint32_t id = recording_intern_module(machine->recording, machine->input, &module);
    return locate_in_module(machine, id, address, flags);
}

static void add_frame(struct call_chain *chain, unsigned mode, uint64_t address, unsigned flags)
{
    uint32_t location;
    if (mode >= PERF_RECORD_MISC_HYPERVISOR)
        location = locate_foreign(chain->machine, mode, address, flags);
    else if (mode == PERF_RECORD_MISC_KERNEL)
        location = locate(chain, &chain->machine->kernel, address, flags);
    else
        location = locate(chain, chain->process, address, flags);
    vector_push(&chain->frames, location);
}

static bool is_marker(uint64_t word)
{
    return word >= PERF_CONTEXT_MAX;
}

/* Garbage in a user chain can look like a marker, but no other context ever follows that one. */
static void add_user_callers(struct call_chain *chain, struct byte_reader addresses)
{
    vector_reserve(&chain->frames, chain->frames.count + bytes_left(&addresses).size / WORD_BYTES);
    uint32_t *next = chain->frames.items + chain->frames.count;
    const struct process *process = chain->process;
    while (bytes_remain(&addresses)) {
        uint64_t address = read_u64(&addresses);
        if (UNLIKELY(address == 0)) /* how some threads mark their outermost frame */
            break;
        *next++ = locate(chain, process, address, LOCATION_RETURN);
    }
    chain->frames.count = (size_t)(next - chain->frames.items);
}

bool call_chain_is_stale(struct call_chain *chain, uint64_t user_leaf)
{
    struct process *process = chain->process;
    if (UNLIKELY(process->is_in_exec) && machine_mapping(chain->machine, process, user_leaf))
        process->is_in_exec = false;
    return process->is_in_exec && chain->frames.count > 0;
}

void call_chain_add_user_leaf(struct call_chain *chain, uint64_t address)
{
    add_frame(chain, PERF_RECORD_MISC_USER, address, 0);
}

void call_chain_add_user_part(struct call_chain *chain, struct byte_reader addresses)
{
    uint64_t leaf = read_u64(&addresses);
    if (leaf == PERF_CONTEXT_USER)
        leaf = read_u64(&addresses);
    if (addresses.failed || call_chain_is_stale(chain, leaf))
        return;
    call_chain_add_user_leaf(chain, leaf);
    add_user_callers(chain, addresses);
}

static unsigned mode_of_marker(uint64_t marker)
{
    if (marker == PERF_CONTEXT_KERNEL)
        return PERF_RECORD_MISC_KERNEL;
    if (marker == PERF_CONTEXT_USER || marker == CONTEXT_USER_DEFERRED)
        return PERF_RECORD_MISC_USER;
    return marker == PERF_CONTEXT_HV ? PERF_RECORD_MISC_HYPERVISOR : PERF_RECORD_MISC_GUEST_KERNEL;
}

/* Adds what precedes the user part, and leaves `words` at that part's first address. The first
 * address stands for the sample's own, which is already there and may be more precise. */
static void add_privileged_part(struct call_chain *chain, struct byte_reader *words,
                                unsigned sample_mode)
{
    unsigned mode = sample_mode;
    bool is_first = true;
    for (struct byte_reader ahead = *words; bytes_remain(&ahead); *words = ahead) {
        uint64_t word = read_u64(&ahead);
        if (word == CONTEXT_USER_DEFERRED) {
            chain->is_deferred = true;
            chain->cookie = read_u64(&ahead);
            read_bytes(words, bytes_left(words).size);
            return;
        }
        if (is_marker(word)) {
            mode = mode_of_marker(word);
        } else if (mode == PERF_RECORD_MISC_USER) {
            return;
        } else if (sample_mode != PERF_RECORD_MISC_USER) {
            if (!is_first || mode != sample_mode)
                add_frame(chain, mode, word, is_first ? 0 : LOCATION_RETURN);
            is_first = false;
        }
    }
}

/* The processor's record of open calls gives the address of each call instruction. */
static void add_branch_callers(struct call_chain *chain, struct byte_reader branches)
{
    while (bytes_remain(&branches)) {
        add_frame(chain, PERF_RECORD_MISC_USER, read_u64(&branches) + 1, LOCATION_RETURN);
        read_bytes(&branches, sizeof(struct perf_branch_entry) - WORD_BYTES);
    }
}

void call_chain_read(struct call_chain *chain, const struct sample_fields *sample, unsigned mode)
{
    const struct event *event = sample->origin.event;
    chain->frames.count = 0;
    chain->is_deferred = false;
    if (mode == PERF_RECORD_MISC_CPUMODE_UNKNOWN)
        mode = PERF_RECORD_MISC_USER;
    bool is_in_user_code = mode == PERF_RECORD_MISC_USER;
    bool has_copy = sample->register_abi && event_stack_source(event) == STACKS_COPIED;
    if (is_in_user_code)
        chain->process->is_in_exec = false;
    if (event->sample_type & PERF_SAMPLE_IP && !(is_in_user_code && has_copy))
        add_frame(chain, mode, sample->ip, 0);

    struct byte_reader words = byte_reader_of(sample->chain, sample->big_endian);
    add_privileged_part(chain, &words, mode);
    if (has_copy) {
        chain->is_deferred = false;
    } else if (event->branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK) {
        add_branch_callers(chain, byte_reader_of(sample->branches, sample->big_endian));
    } else if (is_in_user_code && chain->frames.count) {
        read_u64(&words);
        add_user_callers(chain, words);
    } else {
        call_chain_add_user_part(chain, words);
    }
}

void call_chain_deinit(struct call_chain *chain)
{
    vector_deinit(&chain->frames);
    free(chain->memo);
}
