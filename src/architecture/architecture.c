#include "architecture/architecture.h"

#include <elf.h>

#include "architecture/rows.h"
#include "base/compiler.h"

static const struct architecture arm_architecture = {
    .names = {"arm"},
    .elf_machine = EM_ARM,
    .word_size = 4,
    .instruction_alignment = 2,
    .has_thumb_bit = true,
    CAPSTONE(CS_ARCH_ARM, CS_MODE_ARM),
};

static const struct architecture ppc64_architecture = {
    .names = {"ppc64le", "ppc64"},
    .elf_machine = EM_PPC64,
    .word_size = 8,
    .instruction_alignment = 4,
    CAPSTONE(CS_ARCH_PPC, CS_MODE_64),
};

static const struct architecture s390x_architecture = {
    .names = {"s390x"},
    .elf_machine = EM_S390,
    .word_size = 8,
    .instruction_alignment = 2,
    CAPSTONE(CS_ARCH_SYSZ, CS_MODE_BIG_ENDIAN),
};

static const struct architecture *const architectures[] = {
    &x86_64_architecture, &arm64_architecture, &i386_architecture,
    &arm_architecture,    &ppc64_architecture, &s390x_architecture,
};

const struct architecture *architecture_of_elf(unsigned elf_machine)
{
    for (size_t i = 0; i < ARRAY_LENGTH(architectures); i++) {
        if (architectures[i]->elf_machine == elf_machine)
            return architectures[i];
    }
    return NULL;
}

const struct architecture *architecture_named(const char *name)
{
    for (size_t i = 0; i < ARRAY_LENGTH(architectures); i++) {
        const char *const *names = architectures[i]->names;
        if (strings_equal(name, names[0]) || (names[1] && strings_equal(name, names[1])))
            return architectures[i];
    }
    return NULL;
}

const struct architecture *architecture_of_register_mask(uint64_t mask)
{
    for (size_t i = 0; i < ARRAY_LENGTH(architectures); i++) {
        const struct calling_convention *convention = architectures[i]->convention;
        if (convention && convention->usual_register_mask == mask)
            return architectures[i];
    }
    return NULL;
}
