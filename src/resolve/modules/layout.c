#include "resolve/modules/layout.h"

#include <inttypes.h>

#include "base/memory.h"

enum {
    SMALLEST_PAGE = 1 << 12,
    LARGEST_PAGE = 1 << 16,
    HISTOGRAM_ROUNDING = 4,
};

struct extent {
    uint64_t start;
    uint64_t end;
};

static struct extent pages_of(uint64_t start, uint64_t size, uint64_t page)
{
    return (struct extent){start & -page, (start + size + page - 1) & -page};
}

/* Whether a file offset, or an ELF address, lies on a page of code. */
static bool is_executable(const struct elf_file *file, uint64_t position, bool is_address)
{
    vector_foreach (segment, &file->segments) {
        bool by_address = is_address || file->header.e_type == ET_REL;
        struct extent pages = pages_of(by_address ? segment->p_vaddr : segment->p_offset,
                                       segment->p_memsz, SMALLEST_PAGE);
        if ((segment->p_flags & PF_X) && position >= pages.start && position < pages.end)
            return true;
    }
    return false;
}

static bool has_elf_addresses(const struct module *module)
{
    /* A mapping of the whole address space stands for an unknown one. */
    bool is_placeholder =
        module->start == 0 && module->file_offset == 0 && module->end == UINT64_MAX;
    return module->offsets == OFFSETS_ELF_ADDRESSES || module->offsets == OFFSETS_IN_IMAGE ||
           is_placeholder;
}

/* What to add to an offset of which has_elf_addresses holds. */
static uint64_t address_of_first_offset(const struct module *module, const struct binary *binary)
{
    const struct elf_file *file = binary_file(binary);
    return module->offsets == OFFSETS_IN_IMAGE && file->segments.count
               ? file->segments.items[0].p_vaddr
               : 0;
}

/* A debug file does not say at what offset the binary had its code. But if it has just one code
 * segment, and the mapping has that segment's size, this gives the mapping's first ELF address. */
static bool find_mapped_code(const struct elf_file *file, const struct module *module,
                             uint64_t *start)
{
    const GElf_Phdr *code = NULL;
    vector_foreach (segment, &file->segments) {
        if ((segment->p_flags & PF_X) && code)
            return false;
        if (segment->p_flags & PF_X)
            code = segment;
    }
    for (uint64_t page = SMALLEST_PAGE; code && page <= LARGEST_PAGE; page *= 2) {
        struct extent pages = pages_of(code->p_vaddr, code->p_memsz, page);
        *start = pages.start;
        if (pages.end - pages.start == module->end - module->start)
            return true;
    }
    return false;
}

/* Gives the ELF address if the offset already is one, or if there is only a debug file and the
 * mapping matches its code. Otherwise returns false: the binary's segments must translate it. */
static bool address_without_segments(const struct module *module, const struct binary *binary,
                                     uint64_t offset, uint64_t *address)
{
    uint64_t start;
    if (has_elf_addresses(module))
        *address = offset + address_of_first_offset(module, binary);
    else if (!binary_has_code(binary) && find_mapped_code(binary_file(binary), module, &start))
        *address = start + offset - module->file_offset;
    else
        return false;
    return true;
}

bool layout_address(const struct module *module, const struct binary *binary, uint64_t offset,
                    uint64_t *address)
{
    if (!address_without_segments(module, binary, offset, address))
        return module->offsets == OFFSETS_IN_FILE &&
               binary_address_of_offset(binary, offset, address);
    vector_foreach (segment, &binary_file(binary)->segments) {
        if (*address >= segment->p_vaddr && *address - segment->p_vaddr < segment->p_memsz)
            return true;
    }
    return false;
}

uint64_t layout_offset(const struct module *module, const struct binary *binary, uint64_t address)
{
    if (has_elf_addresses(module))
        return address - address_of_first_offset(module, binary);
    return (uint64_t)(binary_code_at(binary, address).data - binary_file(binary)->bytes.data);
}

bool layout_is_in_code(const struct module *module, const struct binary *binary, uint64_t offset)
{
    uint64_t address;
    return address_without_segments(module, binary, offset, &address)
               ? is_executable(binary_file(binary), address, true)
               : is_executable(binary_file(binary), offset, false);
}

static bool could_map(const GElf_Phdr *segment, struct extent mapped, uint64_t page)
{
    struct extent code = pages_of(segment->p_offset, segment->p_filesz, page);
    /* The dynamic linker starts by mapping the whole file. A program that moves its code to
     * huge pages splits the segment's mapping. */
    bool is_whole_file = mapped.start == 0 && mapped.end >= segment->p_offset + segment->p_filesz;
    bool is_inside = mapped.start >= code.start && mapped.end <= code.end;
    bool is_equal = mapped.start == code.start && mapped.end == code.end;
    return is_whole_file || is_equal || (is_inside && segment->p_filesz >= HUGE_PAGE_BYTES);
}

/* `perf inject --jit` writes a file for each compiled function. Its mapping is not page-aligned:
 * it covers just the code, and any unwind tables after that. The mapping's offset is the ELF
 * address of .text. */
static bool is_injected_code(const struct elf_file *file, struct extent mapped)
{
    const struct elf_section *text = elf_section_named(file, ".text");
    return text && mapped.start % SMALLEST_PAGE && mapped.start == text->header.sh_addr &&
           mapped.end >= mapped.start + text->bytes.size && mapped.end <= file->bytes.size;
}

char *layout_check_mapping(const struct elf_file *file, const struct module *module)
{
    if (has_elf_addresses(module) || !elf_has_code(file))
        return NULL;
    uint64_t size = module->end - module->start;
    /* A mapping without an inode was not recorded by the kernel, so its size may be inexact. */
    if (module->inode == 0 &&
        (module->file_offset == 0 || is_executable(file, module->file_offset, false)))
        return NULL;
    struct extent mapped = {module->file_offset, module->file_offset + size};
    if (is_injected_code(file, mapped))
        return NULL;
    vector_foreach (segment, &file->segments) {
        for (uint64_t page = SMALLEST_PAGE; page <= LARGEST_PAGE; page *= 2) {
            bool is_aligned = (module->start | module->end | module->file_offset) % page == 0;
            if ((segment->p_flags & PF_X) && (is_aligned || page == SMALLEST_PAGE) &&
                could_map(segment, mapped, page))
                return NULL;
        }
    }
    return string_format("it has no code segment like the profile's mapping of 0x%" PRIx64
                         " bytes at offset 0x%" PRIx64,
                         size, module->file_offset);
}

static bool rounds_up_to(uint64_t value, uint64_t rounded)
{
    return value <= rounded && rounded - value < HISTOGRAM_ROUNDING;
}

char *layout_check_histogram(const struct elf_file *file, const struct module *module)
{
    if (module->start == module->end)
        return NULL;
    /* gmon.out's histogram ends at `etext`, which the linker puts at the end of either the last
     * code section or the code segment. It starts at the binary's lowest address or, with some C
     * libraries, in the code. */
    struct extent image = {UINT64_MAX, 0};
    vector_foreach (segment, &file->segments) {
        image.start = MIN(image.start, segment->p_vaddr);
        if (segment->p_flags & PF_X)
            image.end = segment->p_vaddr + segment->p_memsz;
    }
    uint64_t code_end = 0;
    vector_foreach (section, &file->sections) {
        if (section->header.sh_flags & SHF_EXECINSTR)
            code_end = MAX(code_end, elf_section_end(section));
    }
    if ((module->start == image.start || is_executable(file, module->start, true)) &&
        (rounds_up_to(image.end, module->end) || rounds_up_to(code_end, module->end)))
        return NULL;
    return string_format("its code spans 0x%" PRIx64 "-0x%" PRIx64
                         ", and the profile's histogram 0x%" PRIx64 "-0x%" PRIx64,
                         image.start, image.end, module->start, module->end);
}

char *layout_check_debug_file(const struct elf_file *file, const struct module *module)
{
    uint64_t start;
    if (has_elf_addresses(module) || find_mapped_code(file, module, &start))
        return NULL;
    return string_copy("it is only a debug file, and the mapping does not match its code");
}
