/* Machine code as text: Zydis for x86, and Capstone for other architectures. Each is optional,
 * and Capstone, which knows fewer x86 instructions, stands in for Zydis. */
#pragma once

#include "base/error.h"
#include "symbolize/binary.h"

struct instruction {
    uint64_t address;
    uint64_t target; /* of a direct jump or call; else 0 */
    const char *text;
};

typedef VECTOR(struct instruction) instruction_vector;

struct disassembly {
    const struct binary *binary;
    bool intel_syntax;
    struct arena *text;
    instruction_vector *instructions;
};

/* Appends the instructions of a range. Bytes that cannot be decoded become "(bad)". */
MUST_CHECK struct error *disassemble(const struct disassembly *job, uint64_t start, uint64_t end);

/* Each exists only in a build that has its library. */
MUST_CHECK struct error *disassemble_with_zydis(const struct disassembly *job, uint64_t address,
                                                struct slice code);
MUST_CHECK struct error *disassemble_with_capstone(const struct disassembly *job, uint64_t address,
                                                   struct slice code);
