#include "symbolize/elf/plt_stubs.h"

#include "symbolize/code/call_site.h"

enum {
    X86_STUB_ALIGNMENT = 8,
    X86_STUB_BYTES = 16,
    ARM64_PAGE_BITS = 12,
    ARM64_MOST_TRAILING_INSTRUCTIONS = 3,
};

static const uint32_t ARM64_BTI_C = 0xd503245f;
static const uint32_t ARM64_BR_X17 = 0xd61f0220;
static const uint32_t ARM64_ADRP_X16 = 0x90000010;
static const uint32_t ARM64_ADRP_MASK = 0x9f00001f;
static const uint32_t ARM64_LDR_X17_X16 = 0xf9400211;
static const uint32_t ARM64_LDR_MASK = 0xffc003ff;

struct stub {
    uint64_t slot;
    struct symbol symbol;
};

typedef VECTOR(struct stub) stub_vector;

bool is_plt_section(const struct elf_section *section)
{
    return (section->header.sh_flags & SHF_EXECINSTR) &&
           (string_starts_with(section->name, ".plt") || strings_equal(section->name, ".iplt"));
}

/* [endbr64] [mov $index, %r11d] [bnd] jmp *slot(%rip) */
static bool decode_x86(struct slice code, uint64_t address, struct stub *stub)
{
    struct slice rest = code;
    slice_take_prefix(&rest, "\xf3\x0f\x1e\xfa");
    if (slice_take_prefix(&rest, "\x41\xbb"))
        rest = slice_skip(rest, sizeof(uint32_t));
    slice_take_prefix(&rest, "\xf2");
    if (!slice_take_prefix(&rest, "\xff\x25"))
        return false;
    struct byte_reader reader = byte_reader_of(rest, false);
    int64_t displacement = (int32_t)read_u32(&reader);
    stub->slot = address + (uint64_t)(reader.next - code.data) + (uint64_t)displacement;
    stub->symbol.end = address + MIN(code.size, X86_STUB_BYTES);
    return !reader.failed;
}

/* [bti c] adrp x16, page; ldr x17, [x16, offset]; ...; br x17 */
static bool decode_arm64(struct slice code, uint64_t address, struct stub *stub)
{
    struct byte_reader reader = byte_reader_of(code, false);
    uint64_t adrp_address = address;
    uint32_t adrp = read_u32(&reader);
    if (adrp == ARM64_BTI_C) {
        adrp_address += ARM64_INSTRUCTION_BYTES;
        adrp = read_u32(&reader);
    }
    uint32_t load = read_u32(&reader);
    if ((adrp & ARM64_ADRP_MASK) != ARM64_ADRP_X16 || (load & ARM64_LDR_MASK) != ARM64_LDR_X17_X16)
        return false;
    int64_t high_pages = (int32_t)(adrp << 8) >> 13;
    uint64_t pages = (uint64_t)high_pages << 2 | (adrp >> 29 & 3);
    uint64_t words = (load & ~ARM64_LDR_MASK) >> 10;
    stub->slot =
        (((adrp_address >> ARM64_PAGE_BITS) + pages) << ARM64_PAGE_BITS) + words * sizeof(uint64_t);
    for (int i = 0; i < ARM64_MOST_TRAILING_INSTRUCTIONS; i++) {
        if (read_u32(&reader) == ARM64_BR_X17)
            break;
    }
    stub->symbol.end = address + (uint64_t)(reader.next - code.data);
    return true;
}

static void find_stubs(const struct elf_file *file, const struct elf_section *section,
                       stub_vector *stubs)
{
    bool is_x86 = file->header.e_machine == EM_X86_64;
    size_t step = is_x86 ? X86_STUB_ALIGNMENT : ARM64_INSTRUCTION_BYTES;
    for (size_t offset = 0; offset < section->bytes.size; offset += step) {
        uint64_t address = section->header.sh_addr + offset;
        struct stub stub = {.symbol.start = address};
        if (!(is_x86 ? decode_x86 : decode_arm64)(slice_skip(section->bytes, offset), address,
                                                  &stub))
            continue;
        struct symbol *previous = stubs->count ? &vector_last(stubs).symbol : NULL;
        if (previous && previous->start < address && address < previous->end) {
            if (vector_last(stubs).slot == stub.slot)
                continue;
            previous->end = address;
        }
        vector_push(stubs, stub);
    }
}

static int compare_slots(const void *left, const void *right)
{
    return COMPARE(((const struct stub *)left)->slot, ((const struct stub *)right)->slot);
}

static int compare_starts(const void *left, const void *right)
{
    return COMPARE(((const struct stub *)left)->symbol.start,
                   ((const struct stub *)right)->symbol.start);
}

static const char *target_name(const struct elf_file *file, const struct elf_section *relocations,
                               const GElf_Rela *relocation, const struct symbol_table *table)
{
    if (GELF_R_SYM(relocation->r_info) == STN_UNDEF) {
        /* An indirect function of this very file: its symbol stands at its resolver. */
        const struct symbol *resolver = symbol_table_find(table, (uint64_t)relocation->r_addend);
        return resolver ? resolver->name : "";
    }
    const struct elf_section *symbols = elf_section_at(file, relocations->header.sh_link);
    Elf_Data *data = elf_section_data(file, symbols);
    GElf_Sym symbol;
    if (!data || !gelf_getsym(data, (int)GELF_R_SYM(relocation->r_info), &symbol))
        return "";
    return elf_linked_string(file, symbols, symbol.st_name);
}

static void name_stubs(const struct elf_file *file, const struct elf_section *relocations,
                       stub_vector *stubs, struct symbol_table *table)
{
    Elf_Data *data = elf_section_data(file, relocations);
    GElf_Rela relocation;
    for (int i = 0; data && gelf_getrela(data, i, &relocation); i++) {
        struct stub wanted = {.slot = relocation.r_offset};
        if (wanted.slot < stubs->items[0].slot || wanted.slot > vector_last(stubs).slot)
            continue;
        struct stub *stub =
            bsearch(&wanted, stubs->items, stubs->count, sizeof wanted, compare_slots);
        if (!stub || stub->symbol.name)
            continue;
        const char *name = target_name(file, relocations, &relocation, table);
        if (name[0])
            stub->symbol.name = arena_format(&table->names, "%s@plt", name);
    }
}

static void merge_into(struct symbol_table *table, const stub_vector *stubs)
{
    AUTO_VECTOR __typeof__(table->symbols) others = table->symbols;
    table->symbols = (__typeof__(others)){0};
    vector_reserve(&table->symbols, others.count + stubs->count);
    size_t next = 0;
    vector_foreach (stub, stubs) {
        while (next < others.count && others.items[next].start < stub->symbol.end)
            vector_push(&table->symbols, others.items[next++]);
        bool is_free =
            table->symbols.count == 0 || vector_last(&table->symbols).end <= stub->symbol.start;
        if (stub->symbol.name && is_free)
            vector_push(&table->symbols, stub->symbol);
    }
    while (next < others.count)
        vector_push(&table->symbols, others.items[next++]);
}

void plt_stubs_add(const struct elf_file *file, struct symbol_table *table)
{
    if (file->header.e_machine != EM_X86_64 && file->header.e_machine != EM_AARCH64)
        return;
    AUTO_VECTOR stub_vector stubs = {0};
    vector_foreach (section, &file->sections) {
        if (is_plt_section(section))
            find_stubs(file, section, &stubs);
    }
    if (stubs.count == 0)
        return;
    vector_sort(&stubs, compare_slots);
    vector_foreach (section, &file->sections) {
        if (section->header.sh_type == SHT_RELA && (section->header.sh_flags & SHF_ALLOC))
            name_stubs(file, section, &stubs, table);
    }
    vector_sort(&stubs, compare_starts);
    merge_into(table, &stubs);
}
