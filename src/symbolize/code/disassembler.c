#include "symbolize/code/disassembler.h"

bool binary_is_x86(const struct binary *binary)
{
    return binary_machine(binary) == EM_X86_64 || binary_machine(binary) == EM_386;
}

struct error *disassemble(const struct disassembly *job, uint64_t start, uint64_t end)
{
    struct slice code = slice_head(binary_code_at(job->binary, start), end - start);
    if (code.size == 0)
        return error_create(ERROR_FAILED, "%s holds no code: it is only a debug file",
                            binary_path(job->binary));
#ifdef HAVE_ZYDIS
    if (binary_is_x86(job->binary))
        return disassemble_with_zydis(job, start, code);
#endif
#ifdef HAVE_CAPSTONE
    return disassemble_with_capstone(job, start, code);
#else
    return error_create(ERROR_FAILED, "cannot disassemble %s: this pexplore was built without %s",
                        binary_path(job->binary),
                        binary_is_x86(job->binary) ? "Zydis" : "Capstone");
#endif
}
