#include "resolve/stacks/copies.h"

#include "base/limits.h"
#include "resolve/stacks/roots.h"

enum { WORD_BYTES = 8, LARGEST_LIKELY_FRAME = 1 << 20 };

/* As perf numbers the registers of x86-64. */
enum copied_register {
    COPIED_AX,
    COPIED_BX,
    COPIED_CX,
    COPIED_DX,
    COPIED_SI,
    COPIED_DI,
    COPIED_BP,
    COPIED_SP,
    COPIED_IP,
    COPIED_R8 = 16, /* R9 to R15 follow */
};

/* What perf asks for on x86-64, by which a file that names no architecture is known. */
enum { USUAL_X86_64_REGISTERS = 0xff0fff };

enum step {
    STEP_TAKEN,
    STEP_OUTERMOST,
    STEP_OFF_THE_COPY,
    STEP_STUCK,
};

struct walk {
    struct checker *checker;
    uint32_t space;
    struct stack_memory memory;
    struct registers registers;
    bool is_at_return; /* the instruction pointer follows a call, and was not interrupted */
    bool has_guessed;  /* the last step had no call frame information */
    bool has_crossed_missing_binary;
};

static struct registers registers_of(const struct stack_copy *copy)
{
    static const enum copied_register by_dwarf_number[REGISTER_R8] = {
        COPIED_AX, COPIED_DX, COPIED_CX, COPIED_BX, COPIED_SI, COPIED_DI, COPIED_BP, COPIED_SP};
    struct registers registers = {0};
    for (unsigned number = 0; number < REGISTER_COUNT; number++) {
        enum copied_register copied = COPIED_IP;
        if (number < REGISTER_R8)
            copied = by_dwarf_number[number];
        else if (number < REGISTER_IP)
            copied = COPIED_R8 + number - REGISTER_R8;
        uint64_t value;
        if (stack_copy_register(copy, copied, &value))
            register_set(&registers, number, value);
    }
    return registers;
}

static const struct frame_rule *rule_at(struct checker *checker, uint32_t location)
{
    struct check_cache *cache = checker->cache;
    vector_extend(&cache->rules, checker->recording->locations.count);
    if (!site_of(checker, location)->has_sought_rule) {
        const struct location_symbol *place = locations_symbol(checker->locations, location);
        if (place->binary)
            cache->rules.items[location] = cfi_rule_at(&cache->cfi, place->binary, place->address);
        site_of(checker, location)->has_sought_rule = true;
    }
    return cache->rules.items[location];
}

static void restore_register(struct walk *walk, const struct register_rule *rule,
                             struct evaluation *callee)
{
    uint64_t value = callee->cfa + rule->offset;
    callee->is_value = false;
    bool is_known =
        rule->expression.count == 0 || expression_evaluate(rule->expression, callee, &value);
    if (is_known && !callee->is_value) {
        /* An epilogue has popped the register, and the rule still points below the stack. */
        if (value < walk->memory.start && rule->number != REGISTER_IP)
            return;
        is_known = stack_memory_read(&walk->memory, value, &value);
    }
    if (is_known)
        register_set(&walk->registers, rule->number, value);
    else
        walk->registers.known &= ~(1U << rule->number);
}

static enum step failed_step(const struct walk *walk)
{
    return walk->memory.was_overrun ? STEP_OFF_THE_COPY : STEP_STUCK;
}

static enum step step_by_rule(struct walk *walk, const struct frame_rule *rule)
{
    if (rule->is_outermost)
        return STEP_OUTERMOST;
    struct registers registers = walk->registers;
    struct evaluation callee = {.registers = &registers, .memory = &walk->memory};
    if (!expression_evaluate(rule->cfa, &callee, &callee.cfa))
        return failed_step(walk);
    register_set(&walk->registers, REGISTER_SP, callee.cfa);
    for (size_t i = 0; i < rule->count; i++)
        restore_register(walk, &rule->registers[i], &callee);
    uint32_t needed = 1U << REGISTER_IP | 1U << REGISTER_SP;
    return (walk->registers.known & needed) == needed ? STEP_TAKEN : failed_step(walk);
}

static enum step return_through(struct walk *walk, uint64_t slot)
{
    uint64_t address;
    if (!stack_memory_read(&walk->memory, slot, &address))
        return STEP_OFF_THE_COPY;
    register_set(&walk->registers, REGISTER_IP, address);
    register_set(&walk->registers, REGISTER_SP, slot + WORD_BYTES);
    return STEP_TAKEN;
}

static bool has_pushed_nothing(const struct location_symbol *place)
{
    return place->binary && place->symbol &&
           (place->address == place->symbol->start ||
            (place->name && slice_ends_with(slice_of(place->name), "@plt")));
}

/* Generated code has no call frame information, but it may keep a frame pointer. */
static enum step step_by_guess(struct walk *walk, uint32_t location)
{
    if (root_kind_of(walk->checker, location) == ROOT_ENTRY)
        return STEP_OUTERMOST;
    const struct location_symbol *place = locations_symbol(walk->checker->locations, location);
    uint64_t top = walk->registers.values[REGISTER_SP];
    if (!walk->is_at_return && has_pushed_nothing(place))
        return return_through(walk, top);
    walk->has_crossed_missing_binary |= place->leaf_class == LEAF_MISSING_BINARY;

    uint64_t frame;
    if (!register_get(&walk->registers, REGISTER_BP, &frame) || frame % WORD_BYTES ||
        frame - top > LARGEST_LIKELY_FRAME)
        return STEP_STUCK;
    if (!stack_memory_read(&walk->memory, frame, &walk->registers.values[REGISTER_BP]))
        return STEP_OFF_THE_COPY;
    return return_through(walk, frame + WORD_BYTES);
}

static enum step step_out_of(struct walk *walk, uint32_t location)
{
    const struct frame_rule *rule = rule_at(walk->checker, location);
    /* Go's information does not mark where a goroutine starts, or where it changes stacks. */
    if (rule && rule->is_go && root_kind_of(walk->checker, location) == ROOT_ENTRY)
        return STEP_OUTERMOST;
    uint64_t top = walk->registers.values[REGISTER_SP];
    if (top - walk->memory.start > walk->memory.bytes.size && !(rule && rule->is_outermost))
        return STEP_OFF_THE_COPY;
    walk->has_guessed = !rule;
    enum step step = rule ? step_by_rule(walk, rule) : step_by_guess(walk, location);
    if (step != STEP_TAKEN)
        return step;

    /* Only an interrupted function can have its return address in a register, as vfork does. */
    bool is_signal_frame = rule && rule->is_signal_frame;
    uint64_t new_top = walk->registers.values[REGISTER_SP];
    bool may_stay = !walk->is_at_return && !is_signal_frame;
    bool is_other_stack = is_signal_frame && new_top < walk->memory.start;
    if (new_top < top + !may_stay && !is_other_stack)
        return STEP_STUCK;
    if (is_signal_frame && walk->is_at_return)
        walk->checker->frames.count--; /* the trampoline called nothing */
    walk->is_at_return = !is_signal_frame;
    return STEP_TAKEN;
}

static enum stack_fault fault_where_stuck(const struct walk *walk)
{
    return root_fault(walk->checker, id_list_of(&walk->checker->frames));
}

static enum stack_fault walk_to_the_end(struct walk *walk)
{
    struct checker *checker = walk->checker;
    while (checker->frames.count < LIMIT_STACK_DEPTH) {
        uint64_t address = walk->registers.values[REGISTER_IP];
        uint64_t inside = address - walk->is_at_return;
        const struct address_space *space =
            space_history_layer(&checker->input->stack_copies->spaces, walk->space, inside);
        if (walk->is_at_return && !address_space_find(space, inside))
            return walk->has_guessed || address == 0 ? fault_where_stuck(walk) : FAULT_GARBAGE;
        uint32_t location = address_space_locate(space, checker->recording, checker->input, address,
                                                 walk->is_at_return ? LOCATION_RETURN : 0);
        vector_push(&checker->frames, location);
        enum step step = step_out_of(walk, location);
        if (step == STEP_STUCK)
            return fault_where_stuck(walk);
        if (step != STEP_TAKEN)
            return step == STEP_OUTERMOST ? FAULT_NONE : FAULT_COPY_TOO_SHORT;
    }
    return FAULT_DEPTH_LIMIT;
}

bool can_unwind(const struct checker *checker, const struct stack_copy *copy)
{
    const char *architecture =
        recording_string(checker->recording, checker->input->facts.architecture);
    bool is_x86_64 = architecture[0] ? strings_equal(architecture, "x86_64")
                                     : copy->register_mask == USUAL_X86_64_REGISTERS;
    uint64_t address;
    return is_x86_64 && !copy->is_32_bit && !copy->big_endian &&
           stack_copy_register(copy, COPIED_IP, &address);
}

bool is_of_previous_program(const struct checker *checker, const struct stack_copy *copy)
{
    uint64_t address;
    return copy->is_in_exec && stack_copy_register(copy, COPIED_IP, &address) &&
           !space_history_find(&checker->input->stack_copies->spaces, copy->space, address);
}

enum stack_fault unwind_copy(struct checker *checker, const struct stack_copy *copy)
{
    struct walk walk = {
        .checker = checker,
        .space = copy->space,
        .registers = registers_of(copy),
        .memory.bytes = copy->bytes,
    };
    walk.memory.start = walk.registers.values[REGISTER_SP];
    enum stack_fault fault = walk_to_the_end(&walk);
    /* Frame pointers may have led past callers there, and nothing can tell. */
    return fault == FAULT_NONE && walk.has_crossed_missing_binary ? FAULT_ROOT_UNCHECKABLE : fault;
}
