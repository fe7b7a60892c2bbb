#include "symbols/code/disassembler.h"

#ifdef HAVE_CAPSTONE

#include <capstone/capstone.h>

#include "base/memory.h"

struct architecture {
    unsigned machine;
    cs_arch arch;
    cs_mode mode;
    size_t shortest_instruction;
};

static const struct architecture architectures[] = {
    {EM_AARCH64, CS_ARCH_ARM64, CS_MODE_ARM, 4},
    {EM_ARM, CS_ARCH_ARM, CS_MODE_ARM, 2},
    {EM_PPC64, CS_ARCH_PPC, CS_MODE_64, 4},
    {EM_S390, CS_ARCH_SYSZ, CS_MODE_BIG_ENDIAN, 2},
};

static const struct architecture *open_engine(const struct binary *binary, csh *engine)
{
    for (size_t i = 0; i < ARRAY_LENGTH(architectures); i++) {
        const struct architecture *architecture = &architectures[i];
        if (architecture->machine != binary_machine(binary))
            continue;
        unsigned mode = (unsigned)architecture->mode;
        if (elf_getident(binary_elf(binary), NULL)[EI_DATA] == ELFDATA2MSB)
            mode |= (unsigned)CS_MODE_BIG_ENDIAN;
        if (architecture->machine == EM_ARM && binary_entry_point(binary) % 2)
            mode |= CS_MODE_THUMB;
        if (cs_open(architecture->arch, (cs_mode)mode, engine) != CS_ERR_OK)
            return NULL;
        cs_option(*engine, CS_OPT_DETAIL, CS_OPT_ON);
        return architecture;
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

struct error *disassemble_other(const struct disassembly *job, uint64_t address, struct slice code)
{
    csh engine = 0;
    const struct architecture *architecture = open_engine(job->binary, &engine);
    if (!architecture)
        return error_create(ERROR_FAILED, "there is no disassembler for the architecture of %s",
                            binary_path(job->binary));
    cs_insn *decoded = check_allocation(cs_malloc(engine));
    while (code.size) {
        struct instruction instruction = {.address = address, .text = "(bad)"};
        const uint8_t *bytes = (const uint8_t *)code.data;
        size_t left = code.size;
        uint64_t next = address;
        size_t size = architecture->shortest_instruction;
        if (cs_disasm_iter(engine, &bytes, &left, &next, decoded)) {
            instruction.text = arena_format(job->text, "%s%s%s", decoded->mnemonic,
                                            decoded->op_str[0] ? " " : "", decoded->op_str);
            instruction.target = target_of(engine, decoded);
            size = decoded->size;
        }
        vector_push(job->instructions, instruction);
        address += size;
        code = slice_skip(code, size);
    }
    cs_free(decoded, 1);
    cs_close(&engine);
    return NULL;
}

#else

struct error *disassemble_other(UNUSED const struct disassembly *job, UNUSED uint64_t address,
                                UNUSED struct slice code)
{
    return error_create(ERROR_FAILED, "this build cannot disassemble that architecture: install "
                                      "libcapstone-dev, and build pexplore again");
}

#endif
