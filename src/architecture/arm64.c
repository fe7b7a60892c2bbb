#include <elf.h>

#include "architecture/rows.h"
#include "base/byte_reader.h"

enum { INSTRUCTION_BYTES = 4, PAGE_BITS = 12, MOST_TRAILING_PLT_INSTRUCTIONS = 3 };

/* Instruction patterns. A word matches if (word & MASK) equals the pattern. */
static const uint32_t BL = 0x94000000;
static const uint32_t BL_MASK = 0xfc000000;
static const uint32_t BLR = 0xd63f0000; /* and its forms that authenticate the pointer */
static const uint32_t BLR_MASK = 0xfefff000;
static const uint32_t B = 0x14000000;  /* under BL_MASK */
static const uint32_t BR = 0xd61f0000; /* this and the next under BLR_MASK */
static const uint32_t RET = 0xd65f0000;
static const uint32_t B_IF = 0x54000000;
static const uint32_t B_IF_MASK = 0xff000000;
static const uint32_t CBZ = 0x34000000; /* and CBNZ */
static const uint32_t CBZ_MASK = 0x7e000000;
static const uint32_t ADRP_X16 = 0x90000010;
static const uint32_t ADRP_MASK = 0x9f00001f;
static const uint32_t LDR_X17_X16 = 0xf9400211;
static const uint32_t LDR_MASK = 0xffc003ff;
static const uint32_t BTI_C = 0xd503245f;
static const uint32_t BR_X17 = 0xd61f0220;

static uint32_t first_instruction(struct slice code)
{
    struct byte_reader reader = byte_reader_of(code, false);
    return read_u32(&reader);
}

static bool decode_direct_call(struct slice code, uint64_t address, uint64_t *target)
{
    uint32_t instruction = first_instruction(code);
    *target = address + extend_sign(instruction & ~BL_MASK, 26) * INSTRUCTION_BYTES;
    return (instruction & BL_MASK) == BL;
}

static size_t measure_indirect_call(struct slice code)
{
    return (first_instruction(code) & BLR_MASK) == BLR ? INSTRUCTION_BYTES : 0;
}

static struct jump decode_jump(struct slice code, uint64_t address)
{
    uint32_t instruction = first_instruction(code);
    struct jump jump = {.size = INSTRUCTION_BYTES};
    if ((instruction & BL_MASK) == B) {
        jump.kind = JUMP_DIRECT;
        jump.target = address + extend_sign(instruction & ~BL_MASK, 26) * INSTRUCTION_BYTES;
    } else if ((instruction & B_IF_MASK) == B_IF || (instruction & CBZ_MASK) == CBZ) {
        jump.kind = JUMP_DIRECT;
        jump.is_conditional = true;
        jump.target = address + extend_sign(instruction >> 5 & 0x7ffff, 19) * INSTRUCTION_BYTES;
    } else if ((instruction & BLR_MASK) == BR) {
        jump.kind = JUMP_INDIRECT;
    } else if ((instruction & BLR_MASK) == RET) {
        jump.kind = JUMP_RETURN;
    }
    return jump;
}

/* [bti c] adrp x16, page; ldr x17, [x16, offset]; ...; br x17 */
static bool decode_plt_stub(struct slice code, uint64_t address, struct plt_stub *stub)
{
    struct byte_reader reader = byte_reader_of(code, false);
    uint32_t adrp = read_u32(&reader);
    if (adrp == BTI_C) {
        address += INSTRUCTION_BYTES;
        adrp = read_u32(&reader);
    }
    uint32_t load = read_u32(&reader);
    if ((adrp & ADRP_MASK) != ADRP_X16 || (load & LDR_MASK) != LDR_X17_X16)
        return false;
    uint64_t pages = extend_sign(adrp >> 5 & 0x7ffff, 19) << 2 | (adrp >> 29 & 3);
    uint64_t words = (load & ~LDR_MASK) >> 10;
    stub->slot = (((address >> PAGE_BITS) + pages) << PAGE_BITS) + words * sizeof(uint64_t);
    for (int i = 0; i < MOST_TRAILING_PLT_INSTRUCTIONS; i++) {
        if (read_u32(&reader) == BR_X17)
            break;
    }
    stub->size = (size_t)(reader.next - code.data);
    return true;
}

static const struct call_encoding calls = {
    .direct_size = INSTRUCTION_BYTES,
    .decode_direct = decode_direct_call,
    .shortest_indirect = INSTRUCTION_BYTES,
    .longest_indirect = INSTRUCTION_BYTES,
    .measure_indirect = measure_indirect_call,
    .decode_jump = decode_jump,
    /* mov x8, #__NR_rt_sigreturn; svc #0 */
    .signal_trampolines =
        (const struct slice[]){{MACHINE_CODE("\x68\x11\x80\xd2\x01\x00\x00\xd4")}, {0}},
};

/* x0 to x30, sp, pc, and the length of SVE's vectors, on which the size of a frame can depend. */
static const struct register_number registers[] = {
    {0, 0},   {1, 1},   {2, 2},   {3, 3},   {4, 4},   {5, 5},   {6, 6},   {7, 7},   {8, 8},
    {9, 9},   {10, 10}, {11, 11}, {12, 12}, {13, 13}, {14, 14}, {15, 15}, {16, 16}, {17, 17},
    {18, 18}, {19, 19}, {20, 20}, {21, 21}, {22, 22}, {23, 23}, {24, 24}, {25, 25}, {26, 26},
    {27, 27}, {28, 28}, {29, 29}, {30, 30}, {31, 31}, {32, 32}, {46, 46},
};

/* The kernel's rt_sigframe is a siginfo and then a ucontext. The registers follow the fault address
 * in its uc_mcontext. */
enum { SIGINFO_BYTES = 128, MCONTEXT_OFFSET = 176, FAULT_ADDRESS_BYTES = 8 };

static const struct calling_convention convention = {
    .instruction_pointer = 32,
    .stack_pointer = 31,
    .frame_pointer = 29,
    .return_address = 30,
    .has_link_register = true,
    .address_widths = (const uint8_t[]){52, 48, 47, 42, 39, 36, 0}, /* CONFIG_ARM64_VA_BITS */
    .signal_context_offset = SIGINFO_BYTES + MCONTEXT_OFFSET + FAULT_ADDRESS_BYTES,
    .copied_registers = registers,
    .copied_register_count = ARRAY_LENGTH(registers),
    .usual_register_mask = 0x1ffffffff,
};

const struct architecture arm64_architecture = {
    .names = {"aarch64", "arm64"},
    .elf_machine = EM_AARCH64,
    .word_size = 8,
    .instruction_alignment = INSTRUCTION_BYTES,
    .calls = &calls,
    .convention = &convention,
    .plt_alignment = INSTRUCTION_BYTES,
    .decode_plt_stub = decode_plt_stub,
    CAPSTONE(CS_ARCH_ARM64, CS_MODE_ARM),
};
