#include "unwind/expression.h"

#include <dwarf.h>

enum { MOST_OPERANDS = 16, MOST_OPERATIONS = 256, WORD_BITS = 64 };

/* Once `failed` is set, it stays set. */
struct operands {
    uint64_t values[MOST_OPERANDS];
    size_t count;
    bool failed;
};

static void push(struct operands *stack, uint64_t value)
{
    if (stack->count == MOST_OPERANDS)
        stack->failed = true;
    else
        stack->values[stack->count++] = value;
}

static uint64_t peek(struct operands *stack, uint64_t depth)
{
    stack->failed |= depth >= stack->count;
    return stack->failed ? 0 : stack->values[stack->count - 1 - depth];
}

static uint64_t pop(struct operands *stack)
{
    uint64_t value = peek(stack, 0);
    stack->count -= !stack->failed;
    return value;
}

static bool combine(uint8_t atom, uint64_t a, uint64_t b, uint64_t *result)
{
    int order = COMPARE((int64_t)a, (int64_t)b);
    const struct {
        uint8_t atom;
        uint64_t result;
    } results[] = {
        {DW_OP_plus, a + b},
        {DW_OP_minus, a - b},
        {DW_OP_mul, a * b},
        {DW_OP_and, a & b},
        {DW_OP_or, a | b},
        {DW_OP_xor, a ^ b},
        {DW_OP_shl, b < WORD_BITS ? a << b : 0},
        {DW_OP_shr, b < WORD_BITS ? a >> b : 0},
        {DW_OP_eq, order == 0},
        {DW_OP_ne, order != 0},
        {DW_OP_lt, order < 0},
        {DW_OP_le, order <= 0},
        {DW_OP_gt, order > 0},
        {DW_OP_ge, order >= 0},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(results); i++) {
        if (results[i].atom == atom) {
            *result = results[i].result;
            return true;
        }
    }
    return false;
}

static uint64_t register_value(struct operands *stack, const struct evaluation *evaluation,
                               uint64_t number)
{
    uint64_t value = 0;
    stack->failed |= !register_get(evaluation->registers, number, &value);
    return value;
}

/* Takes the operation's operands, and gives what it pushes. */
static uint64_t compute(const Dwarf_Op *operation, struct operands *stack,
                        struct evaluation *evaluation)
{
    uint8_t atom = operation->atom;
    if (atom >= DW_OP_lit0 && atom <= DW_OP_lit31)
        return (uint64_t)atom - DW_OP_lit0;
    if (atom >= DW_OP_const1u && atom <= DW_OP_consts)
        return operation->number;
    if (atom >= DW_OP_breg0 && atom <= DW_OP_breg31)
        return register_value(stack, evaluation, (uint64_t)atom - DW_OP_breg0) + operation->number;
    uint64_t value = 0;
    switch (atom) {
    case DW_OP_bregx:
        return register_value(stack, evaluation, operation->number) + operation->number2;
    case DW_OP_regx:
        evaluation->is_value = true;
        return register_value(stack, evaluation, operation->number);
    case DW_OP_stack_value:
        evaluation->is_value = true;
        return pop(stack);
    case DW_OP_call_frame_cfa:
        return evaluation->cfa;
    case DW_OP_plus_uconst:
        return pop(stack) + operation->number;
    case DW_OP_neg:
        return -pop(stack);
    case DW_OP_not:
        return ~pop(stack);
    case DW_OP_dup:
    case DW_OP_over:
        return peek(stack, atom == DW_OP_over);
    case DW_OP_pick:
        return peek(stack, operation->number);
    case DW_OP_deref:
        if (!stack_memory_read(evaluation->memory, pop(stack), &value))
            stack->failed = true;
        return value;
    default:
        value = pop(stack);
        if (!combine(atom, pop(stack), value, &value))
            stack->failed = true;
        return value;
    }
}

bool expression_evaluate(struct expression expression, struct evaluation *evaluation,
                         uint64_t *result)
{
    struct operands stack = {.failed = expression.count > MOST_OPERATIONS};
    evaluation->is_value = false;
    for (size_t i = 0; i < expression.count && !stack.failed; i++) {
        if (expression.operations[i].atom == DW_OP_drop)
            pop(&stack);
        else
            push(&stack, compute(&expression.operations[i], &stack, evaluation));
    }
    *result = pop(&stack);
    return !stack.failed;
}
