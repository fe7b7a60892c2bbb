/* The targets that take an ELF file, and report on made-up samples all over its code. */
#include "base/memory.h"
#include "profile/builder.h"
#include "profile/stack_copies.h"
#include "symbolize/elf/elf_file.h"
#include "targets.h"

enum { SAMPLES = 48, STACK_BYTES = 512, STACK_START = 0x7000000, COPIED_REGISTERS = 24 };

/* As perf numbers the registers of x86-64. */
enum { COPIED_SP = 7, COPIED_IP = 8 };

struct subject {
    struct session session;
    struct scratch_file file;
    struct recording_builder builder;
    struct mapping mapping; /* of the whole file, at address 0 */
    uint64_t addresses[SAMPLES];
};

static void subject_init(struct subject *subject, struct slice bytes, enum stack_source stacks)
{
    *subject = (struct subject){.file = scratch_file_of(bytes)};
    session_init(&subject->session);
    struct recording *recording = subject->session.recording;
    subject->builder = builder_begin(recording);
    struct input *input = builder_add_input(&subject->builder, "input");
    vector_push(&recording->binaries, string_copy(subject->file.path)); /* also its split DWARF */
    input->format = "made up";
    input->facts.stacks = stacks;
    builder_unmapped_module(&subject->builder);
    error_destroy(
        builder_add_column(&subject->builder, "samples", "count", &input->default_column));

    struct elf_file *elf = elf_file_open(subject->file.path);
    const struct elf_section *code = elf ? elf_section_named(elf, ".text") : NULL;
    for (size_t i = 0; code && i < SAMPLES; i++)
        subject->addresses[i] = code->header.sh_offset + code->bytes.size * i / SAMPLES;
    struct mapping_description description = {
        .end = bytes.size,
        .path = slice_of(subject->file.path),
        .build_id = slice_of(elf ? elf->build_id : ""),
    };
    subject->mapping = builder_intern_mapping(&subject->builder, &description);
    elf_file_close(elf);
}

static void subject_deinit(struct subject *subject)
{
    builder_deinit(&subject->builder);
    session_deinit(&subject->session);
    scratch_file_deinit(&subject->file);
}

static void add_sample(struct recording_builder *builder, struct sample sample)
{
    error_destroy(
        column_add(builder->input->columns.items, builder_intern_sample(builder, sample), 1, 1));
}

void fuzz_binary(struct slice bytes)
{
    CLEANUP(subject_deinit) struct subject subject;
    subject_init(&subject, bytes, STACKS_FRAME_POINTERS);
    for (size_t i = 0; i < SAMPLES; i++) {
        struct location leaf = {subject.addresses[i], subject.mapping.module};
        struct location caller = {subject.addresses[SAMPLES - 1 - i], subject.mapping.module,
                                  .flags = LOCATION_RETURN};
        uint32_t stack[] = {builder_intern_location(&subject.builder, leaf),
                            builder_intern_location(&subject.builder, caller)};
        struct sample sample = {0};
        error_destroy(builder_intern_stack(
            &subject.builder, (struct id_list){stack, ARRAY_LENGTH(stack)}, &sample.stack));
        add_sample(&subject.builder, sample);
    }
    builder_commit(&subject.builder);
    fuzz_reports(&subject.session, "top; coverage; binaries; lines; top; disasm . 2");
}

void fuzz_unwinder(struct slice bytes)
{
    CLEANUP(subject_deinit) struct subject subject;
    subject_init(&subject, bytes, STACKS_COPIED);
    struct stack_copies *copies = subject.builder.input->stack_copies = NEW(struct stack_copies);
    space_history_init(&copies->spaces);
    struct stack_copy copy = {
        .register_mask = (1U << COPIED_REGISTERS) - 1,
        .bytes = slice_skip(bytes, bytes.size - MIN(bytes.size, STACK_BYTES)),
        .space = space_history_map(&copies->spaces, 0, subject.mapping),
    };
    for (size_t i = 0; i < SAMPLES; i++) {
        uint64_t registers[COPIED_REGISTERS];
        for (size_t number = 0; number < COPIED_REGISTERS; number++)
            registers[number] = htole64(STACK_START + (number == COPIED_SP ? 0 : i * 8));
        registers[COPIED_IP] = htole64(subject.addresses[i]);
        copy.registers = (struct slice){(const char *)registers, sizeof registers};
        copy.registers.data = arena_copy(&copies->storage, copy.registers);
        vector_push(&copies->copies, copy);
        add_sample(&subject.builder, (struct sample){.stack_copy = (uint32_t)copies->copies.count});
    }
    builder_commit(&subject.builder);
    fuzz_reports(&subject.session, "noinlines; coverage");
}
