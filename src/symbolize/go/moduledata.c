#include "symbolize/go/moduledata.h"

#include "base/memory.h"

/* The names follow the header after nothing but padding. */
enum { LONGEST_HEADER_BYTES = 256 };

/* In position-independent files, some linkers leave a pointer zero and state its value only in a
 * relocation. */
static void apply_relocations(const struct elf_file *file, const struct elf_section *section,
                              uint64_t *words, size_t count)
{
    vector_foreach (table, &file->sections) {
        Elf_Data *data = table->header.sh_type == SHT_RELA ? elf_section_data(file, table) : NULL;
        GElf_Rela relocation;
        for (int i = 0; data && gelf_getrela(data, i, &relocation); i++) {
            uint64_t index = (relocation.r_offset - section->header.sh_addr) / elf_word_size(file);
            if (index < count && GELF_R_SYM(relocation.r_info) == STN_UNDEF)
                words[index] = (uint64_t)relocation.r_addend;
        }
    }
}

static bool read_if_moduledata(const struct elf_file *file, const uint64_t *words,
                               struct moduledata *found)
{
    uint64_t header_size = words[MODULEDATA_NAMES] - words[MODULEDATA_HEADER];
    if (header_size == 0 || header_size > LONGEST_HEADER_BYTES)
        return false;
    struct byte_reader header = elf_reader(file, elf_bytes_at(file, words[MODULEDATA_HEADER]));
    uint32_t magic = read_u32(&header);
    uint16_t padding = read_u16(&header);
    uint8_t instruction_size = read_u8(&header);
    if ((magic != GO_116_MAGIC && magic != GO_118_MAGIC && magic != GO_120_MAGIC) || padding ||
        read_u8(&header) != elf_word_size(file))
        return false;
    found->magic = magic;
    found->instruction_size = instruction_size;
    memcpy(found->words, words, sizeof found->words);
    return true;
}

static bool search_section(const struct elf_file *file, const struct elf_section *section,
                           struct moduledata *found)
{
    size_t count = section->bytes.size / elf_word_size(file);
    AUTO_FREE uint64_t *words = NEW_ARRAY(uint64_t, count + MODULEDATA_WORD_COUNT);
    struct byte_reader reader = elf_reader(file, section->bytes);
    for (size_t i = 0; i < count; i++)
        words[i] = read_word(&reader, elf_word_size(file));
    apply_relocations(file, section, words, count);
    for (size_t i = 0; i < count; i++) {
        if (read_if_moduledata(file, words + i, found))
            return true;
    }
    return false;
}

bool moduledata_find(const struct elf_file *file, struct moduledata *found)
{
    /* It has a section of its own since Go 1.26. */
    const struct elf_section *section = elf_section_named(file, ".go.module");
    if (!section)
        section = elf_section_named(file, ".noptrdata");
    return section && search_section(file, section, found);
}
