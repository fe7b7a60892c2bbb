#include "symbols/dwarf/sections.h"

#include <libdeflate.h>
#include <sys/mman.h>
#include <unistd.h>
#include <zstd.h>

#include "base/gzip.h"
#include "base/interrupt.h"
#include "base/limits.h"
#include "base/memory.h"
#include "base/parallel.h"

enum {
    COMPRESSED_WITH_ZSTD = 2,  /* ELFCOMPRESS_ZSTD, which older headers lack */
    POPULATE_FOR_WRITING = 23, /* likewise MADV_POPULATE_WRITE */
    PLAUSIBLE_RATIO = 8,
};

static const char *const SECTION_NAMES[DEBUG_SECTION_COUNT] = {
    [DEBUG_INFO] = "info",     [DEBUG_STR] = "str",           [DEBUG_LINE] = "line",
    [DEBUG_ABBREV] = "abbrev", [DEBUG_RNGLISTS] = "rnglists", [DEBUG_RANGES] = "ranges",
    [DEBUG_TYPES] = "types",   [DEBUG_LINE_STR] = "line_str", [DEBUG_STR_OFFSETS] = "str_offsets",
    [DEBUG_ADDR] = "addr",
};

struct packed_section {
    enum debug_section kind;
    uint32_t method;
    uint64_t size;
    struct slice stream;
    struct contents inflated;
    bool is_inflated;
};

/* A .dwo file has a section for each type unit, and after them the one with the code. */
static const struct elf_section *find_section(const struct debug_sections *sections,
                                              enum debug_section kind)
{
    const struct elf_section *found = NULL;
    vector_foreach (section, &sections->file->sections) {
        struct slice name = slice_of(section->name);
        if ((slice_take_prefix(&name, ".debug_") || slice_take_prefix(&name, ".zdebug_")) &&
            slice_take_suffix(&name, ".dwo") == sections->is_split &&
            slice_equals(name, SECTION_NAMES[kind]) && section->bytes.size)
            found = section;
    }
    return found;
}

/* Fails if the section is stored as it is. */
static bool read_compression_header(const struct elf_file *file, const struct elf_section *section,
                                    struct packed_section *packed)
{
    struct slice bytes = section->bytes;
    struct byte_reader reader = elf_reader(file, bytes);
    if (section->header.sh_flags & SHF_COMPRESSED) {
        size_t word = file->header.e_ident[EI_CLASS] == ELFCLASS32 ? 4 : 8;
        packed->method = read_u32(&reader);
        read_bytes(&reader, word - sizeof(uint32_t));
        packed->size = read_word(&reader, word);
        read_word(&reader, word); /* the alignment */
    } else if (string_starts_with(section->name, ".z") && slice_take_prefix(&bytes, "ZLIB")) {
        reader = byte_reader_of(bytes, true);
        packed->method = ELFCOMPRESS_ZLIB;
        packed->size = read_u64(&reader);
    } else {
        return false;
    }
    packed->stream = bytes_left(&reader);
    return true;
}

static bool inflate_into(const struct packed_section *packed, void *out)
{
    if (packed->method == COMPRESSED_WITH_ZSTD)
        return ZSTD_decompress(out, packed->size, packed->stream.data, packed->stream.size) ==
               packed->size;
    struct libdeflate_decompressor *inflater = check_allocation(libdeflate_alloc_decompressor());
    enum libdeflate_result result = libdeflate_zlib_decompress(
        inflater, packed->stream.data, packed->stream.size, out, packed->size, NULL);
    libdeflate_free_decompressor(inflater);
    return result == LIBDEFLATE_SUCCESS;
}

/* The whole pages of a mapped file that will not be read again need not count as memory in use. */
static void release_pages(struct slice bytes)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    struct slice aligned = slice_skip(bytes, -(uintptr_t)bytes.data % page);
    madvise((void *)aligned.data, aligned.size - aligned.size % page, MADV_DONTNEED);
}

/* Mapped pages cost nothing until they are written, so a size that lies is harmless. */
static struct contents reserve_pages(const struct packed_section *packed)
{
    uint64_t size = packed->size;
    struct error *excess =
        check_inflated_size(size, packed->stream.size, LIMIT_GZIP_FLOOR_BYTES, LIMIT_GZIP_RATIO);
    bool is_refused = excess != NULL;
    error_destroy(excess);
    void *start = is_refused ? MAP_FAILED
                             : mmap(NULL, size, PROT_READ | PROT_WRITE,
                                    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (start == MAP_FAILED)
        return (struct contents){0};
    madvise(start, size, MADV_HUGEPAGE);
    return (struct contents){.bytes = {start, size}, .is_mapped = true};
}

/* Clearing fresh pages can take a third of the time, so another thread does it ahead. It goes in
 * steps, as the kernel lets nobody map memory meanwhile. */
static void populate_pages(const struct packed_section *packed)
{
    struct slice rest = slice_head(packed->inflated.bytes, packed->stream.size * PLAUSIBLE_RATIO);
    while (rest.size &&
           madvise((void *)rest.data, MIN(rest.size, HUGE_PAGE_BYTES), POPULATE_FOR_WRITING) == 0)
        rest = slice_skip(rest, HUGE_PAGE_BYTES);
}

/* Job 0 inflates the largest section, job 1 helps it, and the others take a section each. */
static void run_inflation_job(void *all, size_t job)
{
    struct packed_section *packed = (struct packed_section *)all + (job ? job - 1 : 0);
    if (job == 1) {
        populate_pages(packed);
    } else if (packed->inflated.bytes.size && !interrupt_pending()) {
        packed->is_inflated = inflate_into(packed, (void *)packed->inflated.bytes.data);
        release_pages(packed->stream);
    }
}

/* libdw reads a string up to its NUL, wherever that may be. */
static void drop_unfinished_string(struct slice *table)
{
    while (table->size && table->data[table->size - 1] != '\0')
        table->size--;
}

bool debug_sections_read(struct debug_sections *sections)
{
    struct packed_section packed[DEBUG_SECTION_COUNT];
    size_t count = 0;
    for (enum debug_section kind = 0; kind < DEBUG_SECTION_COUNT; kind++) {
        const struct elf_section *section = find_section(sections, kind);
        packed[count] = (struct packed_section){.kind = kind};
        if (section && read_compression_header(sections->file, section, &packed[count]))
            count += packed[count].size > 0;
        else if (section)
            sections->bytes[kind] = section->bytes;
    }
    for (size_t i = 0; i < count; i++)
        packed[i].inflated = reserve_pages(&packed[i]);
    parallel_for(count ? count + 1 : 0, run_inflation_job, packed);
    bool is_whole = true;
    for (size_t i = 0; i < count; i++) {
        sections->inflated[packed[i].kind] = packed[i].inflated;
        if (packed[i].is_inflated)
            sections->bytes[packed[i].kind] = packed[i].inflated.bytes;
        is_whole &= packed[i].is_inflated;
    }
    drop_unfinished_string(&sections->bytes[DEBUG_STR]);
    drop_unfinished_string(&sections->bytes[DEBUG_LINE_STR]);
    return is_whole;
}

static size_t add_image_section(Elf *image, unsigned type, size_t name, struct slice bytes)
{
    Elf_Scn *section = check_allocation(elf_newscn(image));
    Elf_Data *data = check_allocation(elf_newdata(section));
    data->d_buf = (void *)bytes.data;
    data->d_size = bytes.size;
    gelf_update_shdr(
        section, &(GElf_Shdr){.sh_name = (GElf_Word)name, .sh_type = type, .sh_size = bytes.size});
    return elf_ndxscn(section);
}

bool debug_sections_open(struct debug_sections *sections)
{
    if (sections->bytes[DEBUG_INFO].size == 0)
        return false;
    /* An ELF image whose sections merely point to the bytes, so that nothing is copied. */
    Elf *image = sections->image = elf_clone(sections->file->elf, ELF_C_EMPTY);
    if (!image || !gelf_newehdr(image, sections->file->header.e_ident[EI_CLASS]))
        return false;
    struct buffer names = {0};
    buffer_add_byte(&names, '\0');
    for (enum debug_section kind = 0; kind < DEBUG_SECTION_COUNT; kind++) {
        if (sections->bytes[kind].size == 0)
            continue;
        add_image_section(image, SHT_PROGBITS, names.size, sections->bytes[kind]);
        buffer_format(&names, ".debug_%s%s", SECTION_NAMES[kind], sections->is_split ? ".dwo" : "");
        buffer_add_byte(&names, '\0');
    }
    sections->image_names = contents_from_buffer(&names);
    GElf_Ehdr header = {.e_machine = sections->file->header.e_machine, .e_version = EV_CURRENT};
    memcpy(header.e_ident, sections->file->header.e_ident, sizeof header.e_ident);
    header.e_shstrndx =
        (GElf_Half)add_image_section(image, SHT_STRTAB, 0, sections->image_names.bytes);
    gelf_update_ehdr(image, &header);
    sections->dwarf = dwarf_begin_elf(image, DWARF_C_READ, NULL);
    return sections->dwarf != NULL;
}

void debug_sections_deinit(struct debug_sections *sections)
{
    dwarf_end(sections->dwarf);
    elf_end(sections->image);
    contents_deinit(&sections->image_names);
    for (enum debug_section kind = 0; kind < DEBUG_SECTION_COUNT; kind++)
        contents_deinit(&sections->inflated[kind]);
    *sections = (struct debug_sections){0};
}
