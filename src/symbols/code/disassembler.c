#include "symbols/code/disassembler.h"

struct error *disassemble(const struct disassembly *job, uint64_t start, uint64_t end)
{
    struct slice code = slice_head(binary_code_at(job->binary, start), end - start);
    if (code.size == 0)
        return error_create(ERROR_FAILED, "%s holds no code: it is only a debug file",
                            binary_path(job->binary));
    unsigned machine = binary_machine(job->binary);
    if (machine == EM_X86_64 || machine == EM_386)
        return disassemble_x86(job, start, code);
    return disassemble_other(job, start, code);
}
