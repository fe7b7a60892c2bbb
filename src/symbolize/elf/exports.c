#include "symbolize/elf/exports.h"

struct query {
    const struct exports *exports;
    struct slice name;
};

static bool has_name(const void *wanted, uint32_t index)
{
    const struct query *query = wanted;
    return slice_equals(query->name, query->exports->functions.items[index].name);
}

static uint32_t find_first(const struct exports *exports, struct slice name, uint32_t hash)
{
    return id_table_find(&exports->first_of_name, hash, has_name, &(struct query){exports, name});
}

static void add_function(struct exports *exports, struct exported_function function)
{
    struct slice name = slice_of(function.name);
    uint32_t hash = hash_bytes(name.data, name.size);
    uint32_t first = find_first(exports, name, hash);
    uint32_t index = (uint32_t)exports->functions.count;
    function.next_version = NO_ID;
    if (first == NO_ID) {
        id_table_add(&exports->first_of_name, hash, index);
    } else {
        function.next_version = exports->functions.items[first].next_version;
        exports->functions.items[first].next_version = index;
    }
    vector_push(&exports->functions, function);
}

void exports_read(const struct elf_file *file, struct exports *exports)
{
    const struct elf_section *section = elf_section_of_type(file, SHT_DYNSYM);
    Elf_Data *data = elf_section_data(file, section);
    GElf_Sym symbol;
    for (int i = 1; data && gelf_getsym(data, i, &symbol); i++) {
        unsigned type = GELF_ST_TYPE(symbol.st_info);
        if (symbol.st_shndx != SHN_UNDEF && (type == STT_FUNC || type == STT_GNU_IFUNC))
            add_function(exports, (struct exported_function){
                                      .name = elf_linked_string(file, section, symbol.st_name),
                                      .address = symbol.st_value,
                                      .is_ifunc = type == STT_GNU_IFUNC,
                                  });
    }
}

void exports_find(const struct exports *exports, struct slice name, export_vector *found)
{
    for (uint32_t index = find_first(exports, name, hash_bytes(name.data, name.size));
         index != NO_ID; index = exports->functions.items[index].next_version)
        vector_push(found, exports->functions.items[index]);
}

void exports_deinit(struct exports *exports)
{
    vector_deinit(&exports->functions);
    id_table_deinit(&exports->first_of_name);
}
