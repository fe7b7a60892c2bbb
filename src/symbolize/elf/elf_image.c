#include "symbolize/elf/elf_image.h"

/* The two classes of ELF have the same fields in the same order, in different widths. */
struct header_writer {
    struct buffer bytes;
    bool big_endian;
    size_t word_size;
};

static void write_field(struct header_writer *writer, uint64_t value, size_t size)
{
    for (size_t i = 0; i < size; i++)
        buffer_add_byte(&writer->bytes,
                        (char)(value >> 8 * (writer->big_endian ? size - 1 - i : i)));
}

static void write_file_header(struct header_writer *writer, const GElf_Ehdr *header)
{
    buffer_add(&writer->bytes, (struct slice){(const char *)header->e_ident, EI_NIDENT});
    write_field(writer, header->e_type, sizeof header->e_type);
    write_field(writer, header->e_machine, sizeof header->e_machine);
    write_field(writer, header->e_version, sizeof header->e_version);
    write_field(writer, header->e_entry, writer->word_size);
    write_field(writer, header->e_phoff, writer->word_size);
    write_field(writer, header->e_shoff, writer->word_size);
    write_field(writer, header->e_flags, sizeof header->e_flags);
    write_field(writer, header->e_ehsize, sizeof header->e_ehsize);
    write_field(writer, header->e_phentsize, sizeof header->e_phentsize);
    write_field(writer, header->e_phnum, sizeof header->e_phnum);
    write_field(writer, header->e_shentsize, sizeof header->e_shentsize);
    write_field(writer, header->e_shnum, sizeof header->e_shnum);
    write_field(writer, header->e_shstrndx, sizeof header->e_shstrndx);
}

static void write_section_header(struct header_writer *writer, GElf_Shdr header)
{
    write_field(writer, header.sh_name, sizeof header.sh_name);
    write_field(writer, header.sh_type, sizeof header.sh_type);
    write_field(writer, header.sh_flags, writer->word_size);
    write_field(writer, header.sh_addr, writer->word_size);
    write_field(writer, header.sh_offset, writer->word_size);
    write_field(writer, header.sh_size, writer->word_size);
    write_field(writer, header.sh_link, sizeof header.sh_link);
    write_field(writer, header.sh_info, sizeof header.sh_info);
    write_field(writer, header.sh_addralign, writer->word_size);
    write_field(writer, header.sh_entsize, writer->word_size);
}

Elf *elf_image_create(char *image, size_t size, const struct elf_file *model,
                      const struct image_section *sections, size_t count)
{
    /* The null section comes before the given ones, and the table of names after them. */
    GElf_Ehdr header = model->header;
    header.e_phoff = header.e_phnum = 0;
    header.e_shoff = header.e_ehsize = (GElf_Half)gelf_fsize(model->elf, ELF_T_EHDR, 1, EV_CURRENT);
    header.e_shentsize = (GElf_Half)gelf_fsize(model->elf, ELF_T_SHDR, 1, EV_CURRENT);
    header.e_shstrndx = (GElf_Half)(count + 1);
    header.e_shnum = (GElf_Half)(count + 2);

    struct header_writer writer = {
        .big_endian = elf_is_big_endian(model),
        .word_size = elf_word_size(model),
    };
    write_file_header(&writer, &header);
    write_section_header(&writer, (GElf_Shdr){0});
    AUTO_BUFFER struct buffer names = {0};
    buffer_add_byte(&names, '\0');
    for (size_t i = 0; i < count; i++) {
        write_section_header(&writer, (GElf_Shdr){
                                          .sh_name = (GElf_Word)names.size,
                                          .sh_type = SHT_PROGBITS,
                                          .sh_offset = (size_t)(sections[i].bytes.data - image),
                                          .sh_size = sections[i].bytes.size,
                                      });
        buffer_add_text(&names, sections[i].name);
        buffer_add_byte(&names, '\0');
    }
    write_section_header(&writer, (GElf_Shdr){.sh_type = SHT_STRTAB,
                                              .sh_offset = writer.bytes.size + header.e_shentsize,
                                              .sh_size = names.size});
    buffer_add(&writer.bytes, buffer_slice(&names));

    AUTO_BUFFER struct buffer headers = writer.bytes;
    bool offsets_fit = writer.word_size == sizeof(uint64_t) || size <= UINT32_MAX;
    if (headers.size > ELF_IMAGE_HEADER_BYTES || !offsets_fit)
        return NULL;
    memcpy(image, headers.data, headers.size);
    return elf_memory(image, size);
}
