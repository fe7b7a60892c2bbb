#include "unwind/cfi.h"

#include <dwarf.h>

#include "base/memory.h"
#include "symbolize/binary_parts.h"

enum { I386_SP = 4, SIMPLE_RULE_OPERATIONS = 3 };

struct cfi_source {
    Dwarf_CFI *eh_frame;
    bool is_go;

    /* libdw inflates all of a file's DWARF to get at .debug_frame, so this waits for a need. */
    bool has_tried_debug_frame;
    struct elf_file *file;
    Dwarf *dwarf;
    Dwarf_CFI *debug_frame;
};

struct found_frame {
    Dwarf_Frame *frame; /* NULL if there is none */
    bool is_go;
};

static void found_frame_deinit(struct found_frame *found)
{
    free(found->frame);
}

static bool has_debug_frame(const struct elf_file *file)
{
    return file &&
           (elf_section_named(file, ".debug_frame") || elf_section_named(file, ".zdebug_frame"));
}

static void open_debug_frame(struct cfi_source *source, const struct binary *binary)
{
    source->has_tried_debug_frame = true;
    const char *path = binary_path(binary);
    if (!has_debug_frame(binary->file))
        path = has_debug_frame(binary->debug_file) ? binary->debug_file->path : NULL;
    /* A handle of its own, since inflating would change the binary's under its other users. */
    source->file = path ? elf_file_open(path) : NULL;
    source->dwarf = source->file ? dwarf_begin_elf(source->file->elf, DWARF_C_READ, NULL) : NULL;
    source->debug_frame = dwarf_getcfi(source->dwarf);
}

static struct found_frame find_frame(struct cfi_cache *cache, struct binary *binary,
                                     uint64_t address)
{
    uint32_t index = key_pool_intern(&cache->binaries, &binary);
    if (index == cache->sources.count) {
        struct cfi_source source = {
            .eh_frame = dwarf_getcfi_elf(binary_elf(binary)),
            .is_go = elf_section_named(binary->file, ".go.buildinfo") ||
                     elf_section_named(binary->file, ".gopclntab"),
        };
        vector_push(&cache->sources, source);
    }
    struct cfi_source *source = &cache->sources.items[index];
    Dwarf_Frame *frame;
    if (dwarf_cfi_addrframe(source->eh_frame, address, &frame) == 0)
        return (struct found_frame){.frame = frame};
    if (!source->has_tried_debug_frame)
        open_debug_frame(source, binary);
    if (dwarf_cfi_addrframe(source->debug_frame, address, &frame) == 0)
        return (struct found_frame){.frame = frame, .is_go = source->is_go};
    return (struct found_frame){0};
}

static struct expression cfa_of(Dwarf_Frame *frame)
{
    Dwarf_Op *operations;
    size_t count;
    return dwarf_frame_cfa(frame, &operations, &count) == 0 ? (struct expression){operations, count}
                                                            : (struct expression){0};
}

/* Empty with operations if the value is lost, and empty without if it is unchanged. */
static struct expression rule_of(Dwarf_Frame *frame, int number,
                                 Dwarf_Op room[static SIMPLE_RULE_OPERATIONS])
{
    Dwarf_Op *operations;
    size_t count;
    return dwarf_frame_register(frame, number, room, &operations, &count) == 0
               ? (struct expression){operations, count}
               : (struct expression){0};
}

static bool is_lost(struct expression rule)
{
    return rule.count == 0 && rule.operations;
}

static enum frame_shape x86_shape(struct found_frame found, unsigned stack_pointer)
{
    struct expression cfa = cfa_of(found.frame);
    if (cfa.count == 0)
        return SHAPE_UNKNOWN;
    const Dwarf_Op *base = cfa.operations;
    /* Go keeps a frame pointer in every function that has a frame, and never mentions it. */
    if (found.is_go)
        return base->number2 > sizeof(uint64_t) ? SHAPE_FRAMED : SHAPE_FRAMELESS;
    bool follows_stack_pointer = base->atom == DW_OP_bregx
                                     ? base->number == stack_pointer
                                     : base->atom == DW_OP_breg0 + stack_pointer;
    return follows_stack_pointer ? SHAPE_FRAMELESS : SHAPE_FRAMED;
}

enum frame_shape cfi_shape_at(struct cfi_cache *cache, struct binary *binary, uint64_t address)
{
    unsigned machine = binary_machine(binary);
    if (machine != EM_X86_64 && machine != EM_386 && machine != EM_AARCH64)
        return SHAPE_UNKNOWN;
    CLEANUP(found_frame_deinit) struct found_frame found = find_frame(cache, binary, address);
    if (!found.frame)
        return SHAPE_UNKNOWN;
    bool is_signal_frame = false;
    Dwarf_Op room[SIMPLE_RULE_OPERATIONS];
    struct expression return_address =
        rule_of(found.frame, dwarf_frame_info(found.frame, NULL, NULL, &is_signal_frame), room);
    if (is_signal_frame)
        return SHAPE_UNKNOWN;
    if (is_lost(return_address))
        return SHAPE_OUTERMOST;
    if (machine == EM_AARCH64)
        return return_address.count ? SHAPE_FRAMED : SHAPE_FRAMELESS;
    return x86_shape(found, machine == EM_386 ? I386_SP : REGISTER_SP);
}

static struct expression keep(struct cfi_cache *cache, struct expression expression)
{
    if (expression.count == 0)
        return (struct expression){0};
    size_t size = expression.count * sizeof *expression.operations;
    expression.operations =
        memcpy(arena_allocate(&cache->rules, size), expression.operations, size);
    return expression;
}

static struct register_rule compact(struct cfi_cache *cache, unsigned number,
                                    struct expression rule)
{
    bool is_offset = rule.count == 2 && rule.operations[0].atom == DW_OP_call_frame_cfa &&
                     rule.operations[1].atom == DW_OP_plus_uconst;
    if (is_offset)
        return (struct register_rule){.number = number, .offset = rule.operations[1].number};
    return (struct register_rule){.number = number, .expression = keep(cache, rule)};
}

const struct frame_rule *cfi_rule_at(struct cfi_cache *cache, struct binary *binary,
                                     uint64_t address)
{
    if (binary_machine(binary) != EM_X86_64)
        return NULL;
    CLEANUP(found_frame_deinit) struct found_frame found = find_frame(cache, binary, address);
    struct frame_rule head = {.is_go = found.is_go};
    if (dwarf_frame_info(found.frame, NULL, NULL, &head.is_signal_frame) != REGISTER_IP)
        return NULL;
    head.cfa = keep(cache, cfa_of(found.frame));

    /* libdw calls a register lost when nothing is said of it, but compilers mean "unchanged". */
    struct register_rule registers[REGISTER_COUNT];
    for (unsigned number = 0; number < REGISTER_COUNT; number++) {
        Dwarf_Op room[SIMPLE_RULE_OPERATIONS];
        struct expression rule = rule_of(found.frame, (int)number, room);
        /* Unless a rule says otherwise, the caller's stack pointer is the CFA. */
        bool is_implied = number == REGISTER_SP && rule.count == 2 &&
                          rule.operations[1].atom == DW_OP_stack_value &&
                          rule.operations[0].atom == DW_OP_call_frame_cfa;
        if (rule.count && !is_implied)
            registers[head.count++] = compact(cache, number, rule);
        else if (number == REGISTER_IP)
            head.is_outermost = true;
    }
    size_t size = head.count * sizeof *registers;
    struct frame_rule *rule = arena_allocate(&cache->rules, sizeof head + size);
    *rule = head;
    memcpy(rule->registers, registers, size);
    return rule;
}

void cfi_cache_deinit(struct cfi_cache *cache)
{
    vector_foreach (source, &cache->sources) {
        dwarf_cfi_end(source->eh_frame);
        dwarf_end(source->dwarf);
        elf_file_close(source->file);
    }
    vector_deinit(&cache->sources);
    key_pool_deinit(&cache->binaries);
    arena_deinit(&cache->rules);
}
