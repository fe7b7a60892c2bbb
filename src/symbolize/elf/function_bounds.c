#include "symbolize/elf/function_bounds.h"

#include <dwarf.h>
#include <elfutils/libdw.h>

#include "base/address_ranges.h"

enum { FORMAT_MASK = 0x0f, RELATION_MASK = 0x70 };

/* libdw splits the section into entries, but leaves their pointers encoded. */
struct frame_section {
    const struct elf_file *file;
    const struct elf_section *section;
    Elf_Data *data;
};

static int next_entry(struct frame_section *frames, Dwarf_Off offset, Dwarf_Off *next,
                      Dwarf_CFI_Entry *entry)
{
    return dwarf_next_cfi(frames->file->header.e_ident, frames->data, true, offset, next, entry);
}

static uint64_t read_encoded(const struct elf_file *file, struct byte_reader *reader,
                             unsigned encoding)
{
    switch (encoding & FORMAT_MASK) {
    case DW_EH_PE_absptr:
        return read_word(reader, elf_word_size(file));
    case DW_EH_PE_uleb128:
        return read_varint(reader);
    case DW_EH_PE_udata2:
        return read_u16(reader);
    case DW_EH_PE_udata4:
        return read_u32(reader);
    case DW_EH_PE_sdata2:
        return extend_sign(read_u16(reader), 16);
    case DW_EH_PE_sdata4:
        return extend_sign(read_u32(reader), 32);
    case DW_EH_PE_udata8:
    case DW_EH_PE_sdata8:
        return read_u64(reader);
    default:
        byte_reader_fail(reader);
        return 0;
    }
}

/* How the FDEs that refer to the CIE at `offset` encode their addresses. */
static unsigned address_encoding(struct frame_section *frames, Dwarf_Off offset)
{
    Dwarf_CFI_Entry entry;
    Dwarf_Off next;
    if (next_entry(frames, offset, &next, &entry) != 0 || !dwarf_cfi_cie_p(&entry))
        return DW_EH_PE_omit;
    struct slice data = {(const char *)entry.cie.augmentation_data,
                         entry.cie.augmentation_data_size};
    struct byte_reader reader = elf_reader(frames->file, data);
    for (const char *letter = entry.cie.augmentation; *letter && bytes_remain(&reader); letter++) {
        if (*letter == 'R')
            return read_u8(&reader);
        if (*letter == 'L')
            read_u8(&reader);
        else if (*letter == 'P')
            read_encoded(frames->file, &reader, read_u8(&reader));
    }
    return DW_EH_PE_absptr;
}

static void add_function(const struct frame_section *frames, const Dwarf_FDE *entry,
                         unsigned encoding, address_ranges *functions)
{
    struct slice bytes = slice_between((const char *)entry->start, (const char *)entry->end);
    struct byte_reader reader = elf_reader(frames->file, bytes);
    uint64_t start = read_encoded(frames->file, &reader, encoding);
    uint64_t size = read_encoded(frames->file, &reader, encoding);
    if ((encoding & RELATION_MASK) == DW_EH_PE_pcrel)
        start +=
            frames->section->header.sh_addr + (uint64_t)(bytes.data - frames->section->bytes.data);
    else if (encoding & RELATION_MASK)
        return;
    if (!reader.failed && start && start < start + size)
        vector_push(functions, (struct address_range){.start = start, .end = start + size});
}

void function_bounds_read(const struct elf_file *file, struct symbol_table *table)
{
    const struct elf_section *section = elf_section_named(file, ".eh_frame");
    if (!section || file->header.e_type == ET_REL)
        return;
    struct frame_section frames = {
        .file = file,
        .section = section,
        .data = elf_section_raw_data(file, section),
    };
    if (!frames.data)
        return;
    AUTO_VECTOR address_ranges functions = {0};
    Dwarf_Off cie_offset = (Dwarf_Off)-1;
    unsigned encoding = DW_EH_PE_omit;
    Dwarf_CFI_Entry entry;
    for (Dwarf_Off offset = 0, next; next_entry(&frames, offset, &next, &entry) == 0;
         offset = next) {
        if (dwarf_cfi_cie_p(&entry) || entry.fde.start > entry.fde.end)
            continue;
        if (entry.fde.CIE_pointer != cie_offset) {
            cie_offset = entry.fde.CIE_pointer;
            encoding = address_encoding(&frames, cie_offset);
        }
        add_function(&frames, &entry.fde, encoding, &functions);
    }
    address_ranges_flatten(&functions);
    vector_reserve(&table->symbols, functions.count);
    vector_foreach (function, &functions)
        vector_push(&table->symbols,
                    (struct symbol){.start = function->start, .end = function->end});
}
