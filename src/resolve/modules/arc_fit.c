#include "resolve/modules/arc_fit.h"

#include "base/memory.h"
#include "symbolize/code/call_site.h"
#include "symbolize/code/exits.h"

/* Arcs hold no garbage, as stacks do. This allows only for instructions that are misread. */
enum { TOLERATED_ARC_PERCENT = 1 };

static bool may_make_tail_call(struct binary *binary, const struct symbol *function)
{
    AUTO_VECTOR exit_vector exits = {0};
    if (!find_exits(binary, function, &exits))
        return true;
    vector_foreach (exit, &exits) {
        if (exit->kind == EXIT_JUMP || exit->kind == EXIT_SHORT_JUMP ||
            exit->kind == EXIT_INDIRECT_JUMP)
            return true;
    }
    return false;
}

/* `callee` is NULL if it has no symbol. */
static bool may_return_to(struct binary *binary, uint64_t address, const struct symbol *callee)
{
    uint64_t target;
    enum call_kind kind = call_before(binary, address, &target);
    if (kind != CALL_DIRECT)
        return kind != CALL_NONE || is_signal_trampoline(binary, address);
    const struct symbol *called = binary_function_at(binary, target);
    return !callee || !called || called == callee || may_make_tail_call(binary, called);
}

/* An arc ends where the callee's call of mcount returns, or with some profilers at its start. */
static bool is_possible(struct binary *binary, uint64_t rounded_caller, uint64_t end)
{
    const struct symbol *callee = binary_function_at(binary, end);
    uint64_t target;
    if (callee && callee->start == end)
        return true;
    if (call_before(binary, end, &target) == CALL_NONE)
        return false;
    for (uint64_t offset = 0; offset < RETURN_ADDRESS_ROUNDING; offset++) {
        if (may_return_to(binary, rounded_caller + offset, callee))
            return true;
    }
    return false;
}

struct fit check_arcs(const struct recording *recording, const struct input *input,
                      struct binary *binary)
{
    struct fit fit = {0};
    vector_foreach (arc, &input->arcs) {
        const struct location *caller = recording_location(recording, arc->caller);
        const struct location *callee = recording_location(recording, arc->callee);
        if (caller->flags & LOCATION_APPROXIMATE)
            fit.doubts += !is_possible(binary, caller->offset, callee->offset);
    }
    if (fit.doubts * 100 > input->arcs.count * TOLERATED_ARC_PERCENT)
        fit.objection = string_format("its code cannot make %zu of the profile's %zu kinds of call",
                                      fit.doubts, input->arcs.count);
    return fit;
}
