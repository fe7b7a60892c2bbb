#include "symbolize/code/call_site.h"

static const struct call_encoding *encoding_of(const struct binary *binary)
{
    const struct architecture *architecture = binary_architecture(binary);
    return architecture ? architecture->calls : NULL;
}

/* The `size` bytes that end at `address`; none if the file lacks some of them. */
static struct slice code_before(const struct binary *binary, uint64_t address, size_t size)
{
    struct slice code = binary_code_at(binary, address - size);
    return slice_head(code, code.size < size ? 0 : size);
}

enum call_kind call_before(const struct binary *binary, uint64_t return_address, uint64_t *target)
{
    const struct call_encoding *calls = encoding_of(binary);
    if (!calls || binary_code_at(binary, return_address - 1).size == 0)
        return CALL_UNKNOWN;
    if (return_address % binary_architecture(binary)->instruction_alignment)
        return CALL_NONE;
    /* The target must lie in the file, which rules out most bytes that only look like a call. */
    if (calls->decode_direct(code_before(binary, return_address, calls->direct_size),
                             return_address - calls->direct_size, target) &&
        binary_code_at(binary, *target).size)
        return CALL_DIRECT;
    for (size_t size = calls->shortest_indirect; size <= calls->longest_indirect; size++) {
        if (calls->measure_indirect(code_before(binary, return_address, size)) == size)
            return CALL_INDIRECT;
    }
    return CALL_NONE;
}

static const struct symbol *function_starting_at(struct binary *binary, uint64_t address)
{
    const struct symbol *function = binary_function_at(binary, address);
    return function && function->start == address ? function : NULL;
}

const struct symbol *callee_before(struct binary *binary, uint64_t return_address)
{
    uint64_t target;
    return call_before(binary, return_address, &target) == CALL_DIRECT
               ? function_starting_at(binary, target)
               : NULL;
}

bool call_may_start_at(const struct binary *binary, uint64_t address)
{
    const struct call_encoding *calls = encoding_of(binary);
    if (!calls)
        return true;
    size_t longest = calls->longest_prefix + calls->longest_indirect;
    for (uint64_t size = calls->shortest_indirect, target; size <= longest; size++) {
        if (call_before(binary, address + size, &target) != CALL_NONE)
            return true;
    }
    return false;
}

bool is_signal_trampoline(const struct binary *binary, uint64_t address)
{
    const struct call_encoding *calls = encoding_of(binary);
    if (!calls)
        return false;
    struct slice code = binary_code_at(binary, address);
    for (const struct slice *known = calls->signal_trampolines; known->size; known++) {
        if (slices_equal(slice_head(code, known->size), *known))
            return true;
    }
    return false;
}
