#include "symbolize/elf/elf_file.h"

#include <elfutils/libdwelf.h>
#include <pthread.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/watch.h"

static void choose_elf_version(void)
{
    elf_version(EV_CURRENT);
}

static void prepare_libelf(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, choose_elf_version);
}

static void read_sections(struct elf_file *file)
{
    size_t count = 0;
    size_t names = 0;
    if (elf_getshdrnum(file->elf, &count) != 0 || elf_getshdrstrndx(file->elf, &names) != 0)
        return;
    for (size_t i = 0; i < count; i++) {
        struct elf_section section = {0};
        if (!gelf_getshdr(elf_getscn(file->elf, i), &section.header))
            return;
        const char *name = elf_strptr(file->elf, names, section.header.sh_name);
        section.name = name ? name : "";
        struct slice rest = slice_skip(file->bytes, section.header.sh_offset);
        if (section.header.sh_type != SHT_NOBITS && section.header.sh_size <= rest.size)
            section.bytes = slice_head(rest, section.header.sh_size);
        vector_push(&file->sections, section);
    }
}

static void read_segments(struct elf_file *file)
{
    size_t count = 0;
    if (elf_getphdrnum(file->elf, &count) != 0)
        return;
    GElf_Phdr segment;
    for (size_t i = 0; i < count && gelf_getphdr(file->elf, (int)i, &segment); i++) {
        file->has_interpreter |= segment.p_type == PT_INTERP;
        if (segment.p_type == PT_LOAD)
            vector_push(&file->segments, segment);
    }
    /* Kernel modules have no segments, and nor do the files of an older `perf inject --jit`. */
    const struct elf_section *text = elf_section_named(file, ".text");
    if (file->segments.count == 0 && text) {
        vector_push(&file->segments, (GElf_Phdr){.p_flags = PF_X,
                                                 .p_offset = text->header.sh_offset,
                                                 .p_vaddr = text->header.sh_addr,
                                                 .p_filesz = text->bytes.size,
                                                 .p_memsz = text->bytes.size});
    }
}

static struct elf_file *read_headers(struct elf_file *file, const char *path)
{
    if (!file->elf || !gelf_getehdr(file->elf, &file->header) ||
        !(file->bytes.data = elf_rawfile(file->elf, &file->bytes.size))) {
        elf_file_close(file);
        return NULL;
    }
    file->path = string_copy(path);
    if (elf_is_mapped(file))
        file->watch = watch_begin(path, file->bytes);
    file->architecture = architecture_of_elf(file->header.e_machine);
    read_sections(file);
    read_segments(file);
    const void *id = NULL;
    ssize_t size = dwelf_elf_gnu_build_id(file->elf, &id);
    file->build_id = build_id_of_bytes((struct slice){id, (size_t)MAX(size, 0)});
    return file;
}

/* Whether to keep the descriptor, which serves to map large uncompressed DWARF sections. A profile
 * can name thousands of files, and a process may have only so many open. */
static bool is_worth_keeping_open(const struct elf_file *file)
{
    enum { SMALLEST_DWARF_BYTES = 1 << 18, MOST_DESCRIPTORS = 256 };
    vector_foreach (section, &file->sections) {
        if (string_starts_with(section->name, ".debug_") &&
            !(section->header.sh_flags & SHF_COMPRESSED) &&
            section->bytes.size >= SMALLEST_DWARF_BYTES)
            return file->descriptor < MOST_DESCRIPTORS;
    }
    return false;
}

struct elf_file *elf_file_open(const char *path)
{
    struct stat status;
    int descriptor = file_open_regular(path, &status);
    return descriptor < 0 ? NULL : elf_file_from_descriptor(path, descriptor, &status);
}

struct elf_file *elf_file_from_descriptor(const char *path, int descriptor,
                                          const struct stat *status)
{
    prepare_libelf();
    struct elf_file *file = NEW(struct elf_file);
    file->status = *status;
    file->descriptor = descriptor;
    file->elf = elf_begin(descriptor, ELF_C_READ_MMAP, NULL);
    file = read_headers(file, path);
    if (file && !is_worth_keeping_open(file) && elf_cntl(file->elf, ELF_C_FDREAD) == 0) {
        descriptor_close(&file->descriptor);
        file->descriptor = -1;
    }
    return file;
}

struct elf_file *elf_file_from_buffer(const char *name, struct buffer *bytes)
{
    prepare_libelf();
    struct elf_file *file = NEW(struct elf_file);
    size_t size = bytes->size;
    file->descriptor = -1;
    file->owned_bytes = buffer_release(bytes);
    file->elf = elf_memory(file->owned_bytes, size);
    return read_headers(file, name);
}

void elf_file_close(struct elf_file *file)
{
    if (!file)
        return;
    watch_end(file->watch);
    elf_end(file->elf);
    descriptor_close(&file->descriptor);
    vector_deinit(&file->sections);
    vector_deinit(&file->segments);
    free(file->owned_bytes);
    free(file->build_id);
    free(file->path);
    free(file);
}

const struct elf_section *elf_section_named(const struct elf_file *file, const char *name)
{
    vector_foreach (section, &file->sections) {
        if (section->bytes.size && strings_equal(section->name, name))
            return section;
    }
    return NULL;
}

const struct elf_section *elf_section_of_type(const struct elf_file *file, unsigned type)
{
    vector_foreach (section, &file->sections) {
        if (section->bytes.size && section->header.sh_type == type)
            return section;
    }
    return NULL;
}

const struct elf_section *elf_section_at(const struct elf_file *file, size_t index)
{
    bool is_there = index < file->sections.count && file->sections.items[index].bytes.size;
    return is_there ? &file->sections.items[index] : NULL;
}

Elf_Data *elf_section_data(const struct elf_file *file, const struct elf_section *section)
{
    if (!section)
        return NULL;
    return elf_getdata(elf_getscn(file->elf, (size_t)(section - file->sections.items)), NULL);
}

Elf_Data *elf_section_raw_data(const struct elf_file *file, const struct elf_section *section)
{
    return elf_rawdata(elf_getscn(file->elf, (size_t)(section - file->sections.items)), NULL);
}

const char *elf_linked_string(const struct elf_file *file, const struct elf_section *section,
                              size_t offset)
{
    const struct elf_section *table = elf_section_at(file, section->header.sh_link);
    if (!table || offset >= table->bytes.size || slice_end(table->bytes)[-1] != '\0')
        return "";
    return table->bytes.data + offset;
}

struct slice elf_bytes_at(const struct elf_file *file, uint64_t address)
{
    vector_foreach (segment, &file->segments) {
        if (address < segment->p_vaddr || address - segment->p_vaddr >= segment->p_filesz)
            continue;
        struct slice bytes = slice_skip(file->bytes, segment->p_offset);
        return slice_skip(slice_head(bytes, segment->p_filesz), address - segment->p_vaddr);
    }
    return slice_of("");
}

bool elf_has_dwarf(const struct elf_file *file)
{
    /* An object file's DWARF means nothing until it is relocated. */
    return file->header.e_type != ET_REL &&
           (elf_section_named(file, ".debug_info") || elf_section_named(file, ".zdebug_info"));
}

bool elf_has_code(const struct elf_file *file)
{
    vector_foreach (section, &file->sections) {
        if ((section->header.sh_flags & SHF_EXECINSTR) && section->header.sh_size)
            return section->header.sh_type != SHT_NOBITS;
    }
    return file->segments.count > 0;
}
