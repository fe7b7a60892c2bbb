#include "symbolize/code/disassembler.h"

#ifdef HAVE_ZYDIS

#include <Zydis/Zydis.h>

enum { LONGEST_TEXT = 256 };

static void set_up_formatter(ZydisFormatter *formatter, bool intel_syntax)
{
    static const ZydisFormatterProperty paddings[] = {
        ZYDIS_FORMATTER_PROP_ADDR_PADDING_ABSOLUTE,
        ZYDIS_FORMATTER_PROP_DISP_PADDING,
        ZYDIS_FORMATTER_PROP_IMM_PADDING,
    };
    ZydisFormatterInit(formatter,
                       intel_syntax ? ZYDIS_FORMATTER_STYLE_INTEL : ZYDIS_FORMATTER_STYLE_ATT);
    ZydisFormatterSetProperty(formatter, ZYDIS_FORMATTER_PROP_HEX_UPPERCASE, ZYAN_FALSE);
    ZydisFormatterSetProperty(formatter, ZYDIS_FORMATTER_PROP_FORCE_RELATIVE_RIPREL, ZYAN_TRUE);
    for (size_t i = 0; i < ARRAY_LENGTH(paddings); i++)
        ZydisFormatterSetProperty(formatter, paddings[i], (ZyanUPointer)ZYDIS_PADDING_DISABLED);
}

/* Zydis leaves out the star by which AT&T syntax marks an indirect jump or call. */
static const char *finished_text(const struct disassembly *job, const char *text,
                                 const ZydisDecodedInstruction *decoded, bool is_direct)
{
    bool is_branch =
        decoded->mnemonic == ZYDIS_MNEMONIC_CALL || decoded->mnemonic == ZYDIS_MNEMONIC_JMP;
    const char *operand = strrchr(text, ' ');
    if (job->intel_syntax || !is_branch || is_direct || !operand || strchr(text, '*'))
        return arena_copy(job->text, slice_of(text));
    return arena_format(job->text, "%.*s *%s", (int)(operand - text), text, operand + 1);
}

struct error *disassemble_with_zydis(const struct disassembly *job, uint64_t address,
                                     struct slice code)
{
    bool is_64_bit = binary_architecture(job->binary)->word_size == sizeof(uint64_t);
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder,
                     is_64_bit ? ZYDIS_MACHINE_MODE_LONG_64 : ZYDIS_MACHINE_MODE_LEGACY_32,
                     is_64_bit ? ZYDIS_STACK_WIDTH_64 : ZYDIS_STACK_WIDTH_32);
    ZydisFormatter formatter;
    set_up_formatter(&formatter, job->intel_syntax);

    while (code.size) {
        struct instruction instruction = {.address = address, .text = "(bad)"};
        ZydisDecodedInstruction decoded;
        ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
        char text[LONGEST_TEXT];
        size_t size = 1;
        if (ZYAN_SUCCESS(
                ZydisDecoderDecodeFull(&decoder, code.data, code.size, &decoded, operands)) &&
            ZYAN_SUCCESS(ZydisFormatterFormatInstruction(&formatter, &decoded, operands,
                                                         decoded.operand_count_visible, text,
                                                         sizeof text, address, NULL))) {
            bool is_direct = decoded.raw.imm[0].is_relative;
            if (is_direct)
                ZydisCalcAbsoluteAddress(&decoded, &operands[0], address, &instruction.target);
            instruction.text = finished_text(job, text, &decoded, is_direct);
            size = decoded.length;
        }
        vector_push(job->instructions, instruction);
        address += size;
        code = slice_skip(code, size);
    }
    return NULL;
}

#endif
