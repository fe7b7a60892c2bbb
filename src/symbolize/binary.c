#include "symbolize/binary.h"

#include "base/memory.h"
#include "symbolize/binary_parts.h"
#include "symbolize/elf/elf_symbols.h"
#include "symbolize/elf/function_bounds.h"
#include "symbolize/elf/mini_debug_info.h"
#include "symbolize/elf/plt_stubs.h"

struct binary *binary_create(struct elf_file *file)
{
    if (!file)
        return NULL;
    struct binary *binary = NEW(struct binary);
    binary->file = file;
    return binary;
}

void binary_destroy(struct binary *binary)
{
    if (!binary)
        return;
    frame_store_destroy(binary->frames);
    symbol_table_deinit(&binary->symbols);
    symbol_table_deinit(&binary->bounds);
    elf_file_close(binary->mini_debug_file);
    elf_file_close(binary->debug_file);
    elf_file_close(binary->file);
    free(binary);
}

const char *binary_path(const struct binary *binary)
{
    return binary->file->path;
}

const char *binary_build_id(const struct binary *binary)
{
    return binary->file->build_id;
}

unsigned binary_machine(const struct binary *binary)
{
    return binary->file->header.e_machine;
}

bool binary_is_static(const struct binary *binary)
{
    return !binary->file->has_interpreter;
}

uint64_t binary_entry_point(const struct binary *binary)
{
    return binary->file->header.e_entry;
}

const struct elf_file *binary_dwarf_file(const struct binary *binary)
{
    const struct elf_file *file = binary->debug_file ? binary->debug_file : binary->file;
    return elf_has_dwarf(file) ? file : NULL;
}

const char *binary_debug_path(const struct binary *binary)
{
    if (binary->debug_file)
        return binary->debug_file->path;
    bool is_stripped = !elf_has_dwarf(binary->file) &&
                       !elf_section_of_type(binary->file, SHT_SYMTAB) &&
                       !elf_section_named(binary->file, ".gnu_debugdata") &&
                       !binary_go_table((struct binary *)binary);
    return is_stripped ? NULL : binary->file->path;
}

Elf *binary_elf(const struct binary *binary)
{
    return binary->file->elf;
}

bool binary_address_of_offset(const struct binary *binary, uint64_t offset, uint64_t *address)
{
    if (binary->file->header.e_type == ET_REL) {
        *address = offset;
        return true;
    }
    bool is_found = false;
    vector_foreach (segment, &binary->file->segments) {
        if (offset < segment->p_offset || offset - segment->p_offset >= segment->p_filesz)
            continue;
        *address = offset - segment->p_offset + segment->p_vaddr;
        is_found = true;
        if (segment->p_flags & PF_X)
            break;
    }
    return is_found;
}

struct slice binary_code_at(const struct binary *binary, uint64_t address)
{
    return elf_has_code(binary->file) ? elf_bytes_at(binary->file, address) : slice_of("");
}

const struct go_table *binary_go_table(struct binary *binary)
{
    if (!binary->has_go_table)
        go_table_read(binary->file, &binary->go_table);
    binary->has_go_table = true;
    return binary->go_table.function_count ? &binary->go_table : NULL;
}

const struct symbol_table *binary_bounds(struct binary *binary)
{
    if (!binary->has_bounds)
        function_bounds_read(binary->file, &binary->bounds);
    binary->has_bounds = true;
    return &binary->bounds;
}

/* The file to read symbols from besides the binary itself, or NULL. */
static const struct elf_file *second_symbol_source(struct binary *binary)
{
    if (binary->debug_file && elf_section_of_type(binary->debug_file, SHT_SYMTAB))
        return binary->debug_file;
    if (!elf_section_of_type(binary->file, SHT_SYMTAB))
        binary->mini_debug_file = mini_debug_info_open(binary->file);
    return binary->mini_debug_file;
}

const struct symbol_table *binary_symbols(struct binary *binary)
{
    if (!binary->has_symbols) {
        const struct elf_file *files[] = {binary->file, second_symbol_source(binary)};
        bool is_stripped = !elf_section_of_type(files[1] ? files[1] : files[0], SHT_SYMTAB);
        const struct go_table *go = is_stripped ? binary_go_table(binary) : NULL;
        AUTO_VECTOR symbol_vector others = {0};
        for (size_t i = 0; go && i < go->function_count; i++)
            vector_push(&others, go_table_symbol(go, i));
        elf_symbols_read(files, files[1] ? 2 : 1, &others, binary_bounds(binary), &binary->symbols);
        plt_stubs_add(binary->file, &binary->symbols);
        binary->has_symbols = true;
    }
    return &binary->symbols;
}

const struct symbol *binary_function_at(struct binary *binary, uint64_t address)
{
    const struct symbol *symbol = symbol_table_find(binary_symbols(binary), address);
    return symbol ? symbol : symbol_table_find(binary_bounds(binary), address);
}
