/* An ELF file in memory, with its headers checked against its size. */
#pragma once

#include <gelf.h>
#include <sys/stat.h>

#include "architecture/architecture.h"
#include "base/buffer.h"
#include "base/byte_reader.h"
#include "base/file_stamp.h"
#include "base/vector.h"
#include "symbolize/elf/build_id.h"

struct elf_section {
    const char *name;
    GElf_Shdr header;
    struct slice bytes; /* as stored, perhaps compressed; empty if the file does not hold them */
};

struct elf_file {
    char *path;
    struct stat status; /* zero for an image that is no file */
    Elf *elf;
    struct slice bytes;
    int descriptor; /* kept to map the DWARF of a large file; else -1 */
    char *owned_bytes;
    struct watch *watch; /* NULL for an image that is no file */
    char *build_id;      /* hexadecimal, or "" */
    GElf_Ehdr header;
    const struct architecture *architecture; /* NULL if it is not in the table */
    VECTOR(struct elf_section) sections;     /* by index */
    bool has_interpreter;
    VECTOR(GElf_Phdr) segments; /* the loaded ones, or else one made up for .text */
};

/* NULL unless `path` is a regular file in ELF format. */
struct elf_file *elf_file_open(const char *path);

/* Takes over the descriptor, whose bytes are those of the file that had this path and status. */
struct elf_file *elf_file_from_descriptor(const char *path, int descriptor,
                                          const struct stat *status);

/* Takes over the buffer's bytes, and gives NULL unless they are in ELF format. */
struct elf_file *elf_file_from_buffer(const char *name, struct buffer *bytes);

void elf_file_close(struct elf_file *file);

/* These find only sections whose bytes are in the file, and else give NULL. */
const struct elf_section *elf_section_named(const struct elf_file *file, const char *name);
const struct elf_section *elf_section_of_type(const struct elf_file *file, unsigned type);
const struct elf_section *elf_section_at(const struct elf_file *file, size_t index);

/* The section's entries, for the gelf_get* functions; NULL if `section` is NULL or damaged. */
Elf_Data *elf_section_data(const struct elf_file *file, const struct elf_section *section);

/* The same bytes as in the file, for libdw. */
Elf_Data *elf_section_raw_data(const struct elf_file *file, const struct elf_section *section);

/* A string of the table that the section links to; "" if there is none. */
const char *elf_linked_string(const struct elf_file *file, const struct elf_section *section,
                              size_t offset);

/* The bytes from an address to the end of its segment; empty if no segment holds it. */
struct slice elf_bytes_at(const struct elf_file *file, uint64_t address);

bool elf_has_dwarf(const struct elf_file *file);

/* False for a separate debug file, whose code sections are empty shells. */
bool elf_has_code(const struct elf_file *file);

/* False for an image that is no file of its own, such as the vDSO. */
static inline bool elf_is_mapped(const struct elf_file *file)
{
    return !file->owned_bytes;
}

static inline bool elf_is_big_endian(const struct elf_file *file)
{
    return file->header.e_ident[EI_DATA] == ELFDATA2MSB;
}

static inline size_t elf_word_size(const struct elf_file *file)
{
    return file->header.e_ident[EI_CLASS] == ELFCLASS32 ? sizeof(uint32_t) : sizeof(uint64_t);
}

static inline struct byte_reader elf_reader(const struct elf_file *file, struct slice bytes)
{
    return byte_reader_of(bytes, elf_is_big_endian(file));
}

static inline uint64_t elf_section_end(const struct elf_section *section)
{
    return section->header.sh_addr + section->header.sh_size;
}
