#include "symbolize/code/disassembler.h"

struct error *disassemble(const struct disassembly *job, uint64_t start, uint64_t end)
{
    struct slice code = slice_head(binary_code_at(job->binary, start), end - start);
    if (code.size == 0)
        return error_create(ERROR_FAILED, "%s holds no code: it is only a debug file",
                            binary_path(job->binary));
    const struct architecture *architecture = binary_architecture(job->binary);
    if (!architecture)
        return error_create(ERROR_FAILED, "there is no disassembler for the architecture of %s",
                            binary_path(job->binary));
#ifdef HAVE_ZYDIS
    if (architecture->is_known_to_zydis)
        return disassemble_with_zydis(job, start, code);
#endif
#ifdef HAVE_CAPSTONE
    return disassemble_with_capstone(job, start, code);
#else
    return error_create(ERROR_FAILED, "cannot disassemble %s: this pexplore was built without %s",
                        binary_path(job->binary),
                        architecture->is_known_to_zydis ? "Zydis" : "Capstone");
#endif
}
