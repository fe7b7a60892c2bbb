#include "symbolize/code/call_site.h"

#include "base/byte_reader.h"

enum {
    X86_GROUP_5 = 0xff, /* a call if the ModRM byte's middle field says so */
    X86_GROUP_5_CALL = 2,
    X86_SHORTEST_CALL = 2,
    X86_LONGEST_CALL = 7,
    X86_MODE_REGISTER = 3,
    X86_HAS_INDEX_BYTE = 4,
    X86_NO_BASE = 5,
};

static const uint32_t ARM64_BL = 0x94000000;
static const uint32_t ARM64_BL_MASK = 0xfc000000;
/* BLR, and its forms that authenticate the pointer. */
static const uint32_t ARM64_BLR = 0xd63f0000;
static const uint32_t ARM64_BLR_MASK = 0xfefff000;

/* The `size` bytes that end at `address`, in a reader that fails if the file lacks them. */
static struct byte_reader code_before(const struct binary *binary, uint64_t address, size_t size)
{
    return byte_reader_of(slice_head(binary_code_at(binary, address - size), size), false);
}

/* Whether the reader holds one indirect call, without prefixes, and no more. */
static bool is_x86_indirect_call(struct byte_reader code)
{
    uint8_t opcode = read_u8(&code);
    uint8_t operand = read_u8(&code);
    if (opcode != X86_GROUP_5 || (operand >> 3 & 7) != X86_GROUP_5_CALL)
        return false;
    unsigned mode = operand >> 6;
    unsigned base = operand & 7U;
    if (mode != X86_MODE_REGISTER && base == X86_HAS_INDEX_BYTE)
        base = read_u8(&code) & 7U;
    if (mode == 1)
        read_u8(&code);
    else if (mode == 2 || (mode == 0 && base == X86_NO_BASE))
        read_u32(&code);
    return !code.failed && !bytes_remain(&code);
}

static enum call_kind x86_call_before(const struct binary *binary, uint64_t address,
                                      uint64_t *target)
{
    struct byte_reader code = code_before(binary, address, X86_CALL_RELATIVE_BYTES);
    if (read_u8(&code) == X86_CALL_RELATIVE) {
        uint64_t destination = address + (uint64_t)(int64_t)(int32_t)read_u32(&code);
        /* Bytes that merely look like a call seldom lead into the file. */
        if (!code.failed && binary_code_at(binary, destination).size) {
            *target = destination;
            return CALL_DIRECT;
        }
    }
    for (size_t size = X86_SHORTEST_CALL; size <= X86_LONGEST_CALL; size++) {
        if (is_x86_indirect_call(code_before(binary, address, size)))
            return CALL_INDIRECT;
    }
    return CALL_NONE;
}

static enum call_kind arm64_call_before(const struct binary *binary, uint64_t address,
                                        uint64_t *target)
{
    if (address % ARM64_INSTRUCTION_BYTES)
        return CALL_NONE;
    struct byte_reader code = code_before(binary, address, ARM64_INSTRUCTION_BYTES);
    uint32_t instruction = read_u32(&code);
    if ((instruction & ARM64_BL_MASK) == ARM64_BL) {
        int64_t distance = (int32_t)(instruction << 6) >> 4;
        *target = address - ARM64_INSTRUCTION_BYTES + (uint64_t)distance;
        return CALL_DIRECT;
    }
    return (instruction & ARM64_BLR_MASK) == ARM64_BLR ? CALL_INDIRECT : CALL_NONE;
}

enum call_kind call_before(const struct binary *binary, uint64_t return_address, uint64_t *target)
{
    if (binary_code_at(binary, return_address - 1).size == 0)
        return CALL_UNKNOWN;
    switch (binary_machine(binary)) {
    case EM_X86_64:
    case EM_386:
        return x86_call_before(binary, return_address, target);
    case EM_AARCH64:
        return arm64_call_before(binary, return_address, target);
    default:
        return CALL_UNKNOWN;
    }
}

#define CODE(bytes) bytes, sizeof(bytes) - 1

bool is_signal_trampoline(const struct binary *binary, uint64_t address)
{
    /* Each loads the number of sigreturn or rt_sigreturn, and makes the system call. */
    static const struct {
        unsigned machine;
        struct slice code;
    } trampolines[] = {
        {EM_X86_64, {CODE("\x48\xc7\xc0\x0f\x00\x00\x00\x0f\x05")}},
        {EM_X86_64, {CODE("\xb8\x0f\x00\x00\x00\x0f\x05")}},
        {EM_386, {CODE("\xb8\xad\x00\x00\x00\xcd\x80")}},
        {EM_386, {CODE("\x58\xb8\x77\x00\x00\x00\xcd\x80")}},
        {EM_AARCH64, {CODE("\x68\x11\x80\xd2\x01\x00\x00\xd4")}},
    };
    struct slice code = binary_code_at(binary, address);
    for (size_t i = 0; i < ARRAY_LENGTH(trampolines); i++) {
        if (trampolines[i].machine == binary_machine(binary) &&
            slices_equal(slice_head(code, trampolines[i].code.size), trampolines[i].code))
            return true;
    }
    return false;
}
