#include "symbolize/dwarf/split_ranges.h"

#include "symbolize/dwarf/die.h"

struct split_tables split_tables_of(const struct debug_sections *own, Dwarf_Die *skeleton,
                                    const struct section_bytes *split, Dwarf_Die *top)
{
    struct split_tables tables = {.file = own->file, .entries = split->of[DEBUG_INFO]};
    dwarf_cu_info(top->cu, &tables.version, NULL, NULL, NULL, NULL, &tables.address_size,
                  &tables.offset_size);
    tables.address_size = MIN(tables.address_size, sizeof(uint64_t));
    uint64_t first_address =
        die_number(skeleton, DW_AT_addr_base) + die_number(skeleton, DW_AT_GNU_addr_base);
    tables.addresses = slice_skip(own->bytes.of[DEBUG_ADDR], first_address);
    tables.lists = tables.version >= 5 ? split->of[DEBUG_RNGLISTS]
                                       : slice_skip(own->bytes.of[DEBUG_RANGES],
                                                    die_number(skeleton, DW_AT_GNU_ranges_base));
    Dwarf_Addr base;
    if (dwarf_lowpc(skeleton, &base) == 0)
        tables.base_address = base;
    return tables;
}

/* The item of a table of words; 0 if there are not that many. */
static uint64_t word_at(const struct split_tables *tables, struct slice words, uint64_t index,
                        size_t size)
{
    struct byte_reader reader = elf_reader(tables->file, words);
    read_array(&reader, index, size);
    return read_word(&reader, size);
}

static uint64_t address_at(const struct split_tables *tables, uint64_t index)
{
    return word_at(tables, tables->addresses, index, tables->address_size);
}

static struct byte_reader value_of(const struct split_tables *tables,
                                   const Dwarf_Attribute *attribute)
{
    size_t offset = (size_t)((const char *)attribute->valp - tables->entries.data);
    return elf_reader(tables->file, slice_skip(tables->entries, offset));
}

/* Fails if the attribute holds no address. */
static bool read_address(const struct split_tables *tables, const Dwarf_Attribute *attribute,
                         uint64_t *address)
{
    struct byte_reader value = value_of(tables, attribute);
    unsigned form = attribute->form;
    if (form == DW_FORM_addrx || form == DW_FORM_GNU_addr_index)
        *address = address_at(tables, read_varint(&value));
    else if (form >= DW_FORM_addrx1 && form <= DW_FORM_addrx4)
        *address = address_at(tables, read_word(&value, form - DW_FORM_addrx1 + 1));
    else
        return false;
    return true;
}

static void add_range(address_ranges *ranges, uint64_t start, uint64_t end)
{
    vector_push(ranges, (struct address_range){.start = start, .end = end});
}

/* Before DWARF 5, a list is pairs of offsets. A pair that starts with all ones sets their base. */
static void read_pairs(const struct split_tables *tables, struct byte_reader list,
                       address_ranges *ranges)
{
    uint64_t all_ones = tables->address_size == sizeof(uint32_t) ? UINT32_MAX : UINT64_MAX;
    for (uint64_t base = tables->base_address;;) {
        uint64_t start = read_word(&list, tables->address_size);
        uint64_t end = read_word(&list, tables->address_size);
        if (list.failed || (start == 0 && end == 0))
            return;
        if (start == all_ones)
            base = end;
        else
            add_range(ranges, base + start, base + end);
    }
}

/* Reads a DWARF 5 range list. Entries with literal addresses cannot occur in it, as nothing
 * relocates a .dwo file. */
static void read_range_list(const struct split_tables *tables, struct byte_reader list,
                            address_ranges *ranges)
{
    for (uint64_t base = tables->base_address;;) {
        uint8_t kind = read_u8(&list);
        uint64_t first = read_varint(&list);
        if (kind == DW_RLE_base_addressx) {
            base = address_at(tables, first);
            continue;
        }
        uint64_t second = read_varint(&list);
        if (list.failed)
            return;
        if (kind == DW_RLE_offset_pair)
            add_range(ranges, base + first, base + second);
        else if (kind == DW_RLE_startx_endx)
            add_range(ranges, address_at(tables, first), address_at(tables, second));
        else if (kind == DW_RLE_startx_length)
            add_range(ranges, address_at(tables, first), address_at(tables, first) + second);
        else
            return;
    }
}

static struct byte_reader list_of(const struct split_tables *tables,
                                  const Dwarf_Attribute *attribute)
{
    /* The length, the version, two sizes and a count precede the offsets of the lists. */
    enum { HEADER_BYTES = 12, HEADER_BYTES_OF_DWARF64 = 20 };
    struct byte_reader value = value_of(tables, attribute);
    if (attribute->form != DW_FORM_rnglistx)
        return elf_reader(tables->file,
                          slice_skip(tables->lists, read_word(&value, tables->offset_size)));
    struct slice offsets = slice_skip(tables->lists, tables->offset_size == sizeof(uint32_t)
                                                         ? HEADER_BYTES
                                                         : HEADER_BYTES_OF_DWARF64);
    uint64_t offset = word_at(tables, offsets, read_varint(&value), tables->offset_size);
    return elf_reader(tables->file, slice_skip(offsets, offset));
}

void split_ranges_read(const struct split_tables *tables, Dwarf_Die *die, address_ranges *ranges)
{
    Dwarf_Attribute attribute;
    uint64_t start;
    uint64_t end;
    if (dwarf_attr(die, DW_AT_ranges, &attribute)) {
        if (tables->version >= 5)
            read_range_list(tables, list_of(tables, &attribute), ranges);
        else
            read_pairs(tables, list_of(tables, &attribute), ranges);
    } else if (dwarf_attr(die, DW_AT_low_pc, &attribute) &&
               read_address(tables, &attribute, &start) &&
               dwarf_attr(die, DW_AT_high_pc, &attribute)) {
        if (!read_address(tables, &attribute, &end))
            end = start + die_number(die, DW_AT_high_pc);
        add_range(ranges, start, end);
    }
}
