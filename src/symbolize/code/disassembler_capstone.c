#include "symbolize/code/disassembler.h"

#ifdef HAVE_CAPSTONE

#include <capstone/capstone.h>

#include "base/memory.h"

struct engine_setup {
    unsigned elf_machine;
    cs_arch arch;
    cs_mode mode;
    size_t shortest_instruction;
};

static const struct engine_setup setups[] = {
    {EM_X86_64, CS_ARCH_X86, CS_MODE_64, 1},     {EM_386, CS_ARCH_X86, CS_MODE_32, 1},
    {EM_AARCH64, CS_ARCH_ARM64, CS_MODE_ARM, 4}, {EM_ARM, CS_ARCH_ARM, CS_MODE_ARM, 2},
    {EM_PPC64, CS_ARCH_PPC, CS_MODE_64, 4},      {EM_S390, CS_ARCH_SYSZ, CS_MODE_BIG_ENDIAN, 2},
};

static const struct engine_setup *open_engine(const struct binary *binary, csh *engine)
{
    for (size_t i = 0; i < ARRAY_LENGTH(setups); i++) {
        const struct engine_setup *setup = &setups[i];
        if (setup->elf_machine != binary_machine(binary))
            continue;
        unsigned mode = (unsigned)setup->mode;
        if (elf_getident(binary_elf(binary), NULL)[EI_DATA] == ELFDATA2MSB)
            mode |= (unsigned)CS_MODE_BIG_ENDIAN;
        if (setup->elf_machine == EM_ARM && binary_entry_point(binary) % 2)
            mode |= CS_MODE_THUMB;
        if (cs_open(setup->arch, (cs_mode)mode, engine) != CS_ERR_OK)
            return NULL;
        cs_option(*engine, CS_OPT_DETAIL, CS_OPT_ON);
        return setup;
    }
    return NULL;
}

/* On every architecture, a direct branch ends in its target's address. */
static uint64_t target_of(csh engine, const cs_insn *decoded)
{
    bool branches = cs_insn_group(engine, decoded, CS_GRP_JUMP) ||
                    cs_insn_group(engine, decoded, CS_GRP_CALL) ||
                    cs_insn_group(engine, decoded, CS_GRP_BRANCH_RELATIVE);
    const char *space = strrchr(decoded->op_str, ' ');
    struct slice operand = slice_of(space ? space + 1 : decoded->op_str);
    slice_take_prefix(&operand, "#");
    uint64_t target = 0;
    return branches && slice_starts_with(operand, "0x") && slice_to_hex(operand, &target) ? target
                                                                                          : 0;
}

struct error *disassemble_with_capstone(const struct disassembly *job, uint64_t address,
                                        struct slice code)
{
    csh engine = 0;
    const struct engine_setup *setup = open_engine(job->binary, &engine);
    if (!setup)
        return error_create(ERROR_FAILED, "there is no disassembler for the architecture of %s",
                            binary_path(job->binary));
    bool is_x86 = binary_is_x86(job->binary);
    if (is_x86)
        cs_option(engine, CS_OPT_SYNTAX,
                  job->intel_syntax ? CS_OPT_SYNTAX_INTEL : CS_OPT_SYNTAX_ATT);
    cs_insn *decoded = check_allocation(cs_malloc(engine));
    while (code.size) {
        struct instruction instruction = {.address = address, .text = "(bad)"};
        const uint8_t *bytes = (const uint8_t *)code.data;
        size_t left = code.size;
        uint64_t next = address;
        size_t size = setup->shortest_instruction;
        if (cs_disasm_iter(engine, &bytes, &left, &next, decoded)) {
            instruction.text = arena_format(job->text, "%s%s%s", decoded->mnemonic,
                                            decoded->op_str[0] ? " " : "", decoded->op_str);
            instruction.target = target_of(engine, decoded);
            size = decoded->size;
        } else if (is_x86) {
            /* Capstone lacks parts of AVX-512. Without this instruction's length, all that follows
             * would be decoded from the wrong bytes. */
            instruction.text = arena_format(
                job->text, "(%zu bytes that only a pexplore built with Zydis can decode)",
                code.size);
            size = code.size;
        }
        vector_push(job->instructions, instruction);
        address += size;
        code = slice_skip(code, size);
    }
    cs_free(decoded, 1);
    cs_close(&engine);
    return NULL;
}

#endif
