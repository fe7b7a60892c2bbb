#include "symbolize/dwarf/line_table.h"

#include "base/memory.h"
#include "base/path.h"
#include "symbolize/dwarf/die.h"

enum { MD5_BYTES = 16 };

struct header_reader {
    struct byte_reader bytes;
    const struct debug_sections *sections;
    size_t offset_size;
};

struct field {
    struct slice text;
    uint64_t number;
};

static struct slice read_indirect_string(struct header_reader *reader, enum debug_section table)
{
    uint64_t offset = read_word(&reader->bytes, reader->offset_size);
    struct slice rest = slice_skip(reader->sections->bytes.of[table], offset);
    return slice_of(rest.size ? rest.data : "");
}

static struct field read_field(struct header_reader *reader, uint64_t form)
{
    struct byte_reader *bytes = &reader->bytes;
    switch (form) {
    case DW_FORM_string:
        return (struct field){.text = read_string(bytes)};
    case DW_FORM_line_strp:
        return (struct field){.text = read_indirect_string(reader, DEBUG_LINE_STR)};
    case DW_FORM_strp:
        return (struct field){.text = read_indirect_string(reader, DEBUG_STR)};
    case DW_FORM_udata:
        return (struct field){.number = read_varint(bytes)};
    case DW_FORM_data1:
        return (struct field){.number = read_u8(bytes)};
    case DW_FORM_data2:
        return (struct field){.number = read_u16(bytes)};
    case DW_FORM_data4:
        return (struct field){.number = read_u32(bytes)};
    case DW_FORM_data8:
        return (struct field){.number = read_u64(bytes)};
    case DW_FORM_data16:
        return (struct field){.text = read_bytes(bytes, MD5_BYTES)};
    case DW_FORM_block:
        return (struct field){.text = read_bytes(bytes, read_varint(bytes))};
    default:
        byte_reader_fail(bytes);
        return (struct field){0};
    }
}

/* Since DWARF 5, a list starts by saying what fields its entries have. */
static void read_described_list(struct header_reader *reader, file_entries *entries)
{
    struct {
        uint64_t meaning;
        uint64_t form;
    } fields[UINT8_MAX];
    size_t field_count = read_u8(&reader->bytes);
    for (size_t i = 0; i < field_count; i++) {
        fields[i].meaning = read_varint(&reader->bytes);
        fields[i].form = read_varint(&reader->bytes);
    }
    uint64_t count = read_varint(&reader->bytes);
    while (entries->count < count && field_count && bytes_remain(&reader->bytes)) {
        struct file_entry entry = {0};
        for (size_t i = 0; i < field_count; i++) {
            struct field field = read_field(reader, fields[i].form);
            if (fields[i].meaning == DW_LNCT_path)
                entry.name = field.text;
            else if (fields[i].meaning == DW_LNCT_directory_index)
                entry.directory = field.number;
        }
        vector_push(entries, entry);
    }
}

/* Before DWARF 5, both lists count from 1. */
static void read_plain_lists(struct byte_reader *bytes, Dwarf_Die *cu, struct line_table *table)
{
    const char *home = die_text(cu, DW_AT_comp_dir);
    vector_push(&table->directories, (struct file_entry){.name = slice_of(home ? home : "")});
    for (struct slice name; (name = read_string(bytes)).size;)
        vector_push(&table->directories, (struct file_entry){.name = name});
    vector_push(&table->files, (struct file_entry){0});
    for (struct slice name; (name = read_string(bytes)).size;) {
        vector_push(&table->files,
                    (struct file_entry){.name = name, .directory = read_varint(bytes)});
        read_varint(bytes); /* the time */
        read_varint(bytes); /* the size */
    }
}

static void read_program_parameters(struct byte_reader *bytes, unsigned version,
                                    struct line_program *program)
{
    program->instruction_size = read_u8(bytes);
    if (version >= 4)
        read_u8(bytes); /* operations per instruction, which only VLIW machines have */
    read_u8(bytes);     /* whether rows start as statements */
    program->line_base = (int8_t)read_u8(bytes);
    program->line_range = read_u8(bytes);
    program->operand_counts = read_bytes(bytes, read_u8(bytes) - 1U);
}

void line_table_read(struct line_table *table, const struct debug_sections *sections, Dwarf_Die *cu)
{
    if (!dwarf_hasattr(cu, DW_AT_stmt_list))
        return;
    struct slice start =
        slice_skip(sections->bytes.of[DEBUG_LINE], die_number(cu, DW_AT_stmt_list));
    struct header_reader reader = {elf_reader(sections->file, start), sections, sizeof(uint32_t)};
    struct byte_reader *bytes = &reader.bytes;
    uint64_t size = read_u32(bytes);
    if (size == DWARF3_LENGTH_64_BIT) {
        reader.offset_size = sizeof(uint64_t);
        size = read_u64(bytes);
    }
    struct byte_reader whole = elf_reader(sections->file, read_bytes(bytes, size));
    unsigned version = read_u16(&whole);
    if (version >= 5)
        read_u16(&whole); /* the sizes of addresses and segments */
    *bytes = elf_reader(sections->file, read_bytes(&whole, read_word(&whole, reader.offset_size)));
    table->program.opcodes = whole;
    read_program_parameters(bytes, version, &table->program);
    if (version >= 5) {
        read_described_list(&reader, &table->directories);
        read_described_list(&reader, &table->files);
    } else {
        read_plain_lists(bytes, cu, table);
    }
}

static void descend(struct buffer *path, struct slice route)
{
    if (slice_starts_with(route, "/"))
        buffer_clear(path);
    buffer_add_item(path, "/", "");
    buffer_add(path, route);
}

const char *line_table_path(struct line_table *table, uint64_t number, struct arena *strings)
{
    if (number >= table->files.count || table->files.items[number].name.size == 0)
        return "";
    struct file_entry *file = &table->files.items[number];
    if (!file->path) {
        AUTO_BUFFER struct buffer path = {0};
        if (table->directories.count)
            descend(&path, table->directories.items[0].name);
        if (file->directory && file->directory < table->directories.count)
            descend(&path, table->directories.items[file->directory].name);
        descend(&path, file->name);
        /* Units reach one header by different routes, and must agree on its path. */
        AUTO_FREE char *tidy = path_normalize(buffer_text(&path));
        file->path = arena_copy(strings, slice_of(tidy));
    }
    return file->path;
}

void line_table_deinit(struct line_table *table)
{
    vector_deinit(&table->directories);
    vector_deinit(&table->files);
    line_program_deinit(&table->program);
}
