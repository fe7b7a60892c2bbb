#include "symbols/dwarf/split_units.h"

#include "base/memory.h"
#include "base/path.h"
#include "symbols/binary_parts.h"
#include "symbols/dwarf/die.h"

struct skeleton {
    Dwarf_Die *die;
    const struct debug_sections *sections;
    uint64_t id;
};

const char *split_unit_file_name(Dwarf_Die *skeleton)
{
    const char *name = die_text(skeleton, DW_AT_dwo_name);
    return name ? name : die_text(skeleton, DW_AT_GNU_dwo_name);
}

static uint64_t id_of_unit(Dwarf_CU *unit)
{
    uint64_t id = 0;
    dwarf_cu_info(unit, NULL, NULL, NULL, NULL, &id, NULL, NULL);
    return id;
}

static struct debug_sections *keep_sections(struct split_units *units, struct debug_sections *moved)
{
    struct debug_sections *kept = NEW(struct debug_sections);
    *kept = *moved;
    *moved = (struct debug_sections){0};
    vector_push(&units->sections, kept);
    return kept;
}

/* A split unit counts its addresses and old-style ranges from bases in the skeleton. Lending it
 * those sections from the bases on lets libdw read it with no skeleton at all. */
static bool open_half(struct debug_sections *half, const struct skeleton *skeleton, Dwarf_Die *top)
{
    uint64_t addresses =
        die_number(skeleton->die, DW_AT_addr_base) + die_number(skeleton->die, DW_AT_GNU_addr_base);
    half->bytes[DEBUG_ADDR] = slice_skip(skeleton->sections->bytes[DEBUG_ADDR], addresses);
    half->bytes[DEBUG_RANGES] = slice_skip(skeleton->sections->bytes[DEBUG_RANGES],
                                           die_number(skeleton->die, DW_AT_GNU_ranges_base));
    if (!debug_sections_open(half))
        return false;
    Dwarf_CU *unit = NULL;
    while (dwarf_get_units(half->dwarf, unit, &unit, NULL, NULL, top, NULL) == 0) {
        if (id_of_unit(unit) == skeleton->id)
            return true;
    }
    return false;
}

static bool open_dwo(struct split_units *units, const char *path, const struct skeleton *skeleton,
                     Dwarf_Die *top)
{
    struct elf_file *file = elf_file_open(path);
    struct debug_sections half = {.file = file, .is_split = true};
    if (file && debug_sections_read(&half) && open_half(&half, skeleton, top)) {
        keep_sections(units, &half);
        vector_push(&units->files, file);
        return true;
    }
    debug_sections_deinit(&half);
    elf_file_close(file);
    return false;
}

static void find_packages(struct split_units *units, const struct binary *binary)
{
    AUTO_PATHS string_vector paths = {0};
    search_named_paths(&binary->scope, &paths);
    const char *owners[] = {binary->file->path, binary_dwarf_file(binary)->path,
                            binary->scope.recorded_path};
    for (size_t i = 0; i < ARRAY_LENGTH(owners); i++) {
        AUTO_FREE char *name = string_format("%s.dwp", path_base_name(owners[i]));
        search_linked_paths(&binary->scope, owners[i], name, &paths);
    }
    vector_foreach (path, &paths) {
        struct elf_file *file = elf_file_open(*path);
        bool is_wanted = file && elf_section_named(file, ".debug_cu_index");
        vector_foreach (known, &units->files)
            is_wanted = is_wanted && (*known)->status.st_ino != file->status.st_ino;
        if (!is_wanted) {
            elf_file_close(file);
            continue;
        }
        struct debug_sections package = {.file = file, .is_split = true};
        debug_sections_read(&package);
        vector_push(&units->packages, keep_sections(units, &package));
        vector_push(&units->files, file);
    }
}

/* What a column of a package's index stands for; DEBUG_SECTION_COUNT if it is of no use here. */
static enum debug_section section_of_column(uint32_t column, bool is_standard)
{
    switch (column) {
    case DW_SECT_INFO:
        return DEBUG_INFO;
    case DW_SECT_ABBREV:
        return DEBUG_ABBREV;
    case DW_SECT_STR_OFFSETS:
        return DEBUG_STR_OFFSETS;
    case DW_SECT_RNGLISTS:
        return is_standard ? DEBUG_RNGLISTS : DEBUG_SECTION_COUNT;
    default:
        return DEBUG_SECTION_COUNT;
    }
}

static uint64_t item_at(const struct elf_file *file, struct slice array, uint64_t index,
                        size_t size)
{
    struct byte_reader reader = elf_reader(file, slice_skip(array, index * size));
    return read_word(&reader, size);
}

/* The unit's row in the index, counted from 1, or 0. The standard lays down this probing. */
static uint64_t find_row(const struct elf_file *file, struct slice ids, struct slice rows,
                         uint64_t id)
{
    uint64_t slots = ids.size / sizeof(uint64_t);
    uint64_t step = id >> 32 | 1;
    for (uint64_t i = 0; i < slots; i++) {
        uint64_t slot = (id + i * step) & (slots - 1);
        uint64_t row = item_at(file, rows, slot, sizeof(uint32_t));
        if (row == 0 || item_at(file, ids, slot, sizeof(uint64_t)) == id)
            return row;
    }
    return 0;
}

/* Gives `half` the parts of the package's sections that belong to one unit. */
static bool cut_from_package(const struct debug_sections *package, uint64_t id,
                             struct debug_sections *half)
{
    const struct elf_file *file = package->file;
    struct byte_reader index = elf_reader(file, elf_section_named(file, ".debug_cu_index")->bytes);
    bool is_standard = read_u16(&index) >= 5;
    read_u16(&index);
    uint64_t column_count = read_u32(&index);
    uint64_t row_count = read_u32(&index);
    uint64_t slot_count = read_u32(&index);
    struct slice ids = read_array(&index, slot_count, sizeof(uint64_t));
    struct slice rows = read_array(&index, slot_count, sizeof(uint32_t));
    struct slice columns = read_array(&index, column_count, sizeof(uint32_t));
    struct slice offsets = read_array(&index, row_count * column_count, sizeof(uint32_t));
    struct slice sizes = read_array(&index, row_count * column_count, sizeof(uint32_t));
    uint64_t row = index.failed ? 0 : find_row(file, ids, rows, id);
    for (uint64_t i = 0; row && i < column_count; i++) {
        enum debug_section kind =
            section_of_column((uint32_t)item_at(file, columns, i, sizeof(uint32_t)), is_standard);
        uint64_t cell = (row - 1) * column_count + i;
        if (kind != DEBUG_SECTION_COUNT)
            half->bytes[kind] = slice_head(
                slice_skip(package->bytes[kind], item_at(file, offsets, cell, sizeof(uint32_t))),
                item_at(file, sizes, cell, sizeof(uint32_t)));
    }
    half->bytes[DEBUG_STR] = package->bytes[DEBUG_STR];
    return row != 0;
}

static bool find_in_packages(struct split_units *units, const struct skeleton *skeleton,
                             Dwarf_Die *top)
{
    vector_foreach (package, &units->packages) {
        CLEANUP(debug_sections_deinit)
        struct debug_sections half = {.file = (*package)->file, .is_split = true};
        if (cut_from_package(*package, skeleton->id, &half) && open_half(&half, skeleton, top)) {
            keep_sections(units, &half);
            return true;
        }
    }
    return false;
}

bool split_units_find(struct split_units *units, const struct binary *binary,
                      const struct debug_sections *sections, Dwarf_Die *skeleton, Dwarf_Die *top)
{
    struct skeleton wanted = {skeleton, sections, id_of_unit(skeleton->cu)};
    if (!units->packages_are_found)
        find_packages(units, binary);
    units->packages_are_found = true;
    if (find_in_packages(units, &wanted, top))
        return true;

    const char *name = split_unit_file_name(skeleton);
    const char *home = die_text(skeleton, DW_AT_comp_dir);
    AUTO_FREE char *link = path_join(home && name[0] != '/' ? home : "", name);
    AUTO_PATHS string_vector paths = {0};
    search_linked_paths(&binary->scope, binary->file->path, link, &paths);
    search_named_paths(&binary->scope, &paths);
    vector_foreach (path, &paths) {
        if (open_dwo(units, *path, &wanted, top))
            return true;
    }
    return false;
}

void split_units_deinit(struct split_units *units)
{
    vector_foreach (sections, &units->sections) {
        debug_sections_deinit(*sections);
        free(*sections);
    }
    vector_foreach (file, &units->files)
        elf_file_close(*file);
    vector_deinit(&units->sections);
    vector_deinit(&units->packages);
    vector_deinit(&units->files);
}
