#include "symbolize/dwarf/split_units.h"

#include "base/memory.h"
#include "base/path.h"
#include "symbolize/dwarf/die.h"

struct skeleton {
    Dwarf_Die *die;
    const struct debug_sections *sections;
    uint64_t id;
};

/* The .debug_cu_index of a package: a hash table from unit ids to rows, and for each row the
 * offset and size of that unit's part of each section. */
struct package_index {
    bool is_standard; /* of DWARF 5, and not GNU's extension of DWARF 4 */
    uint64_t column_count;
    uint64_t row_count;
    struct slice ids;
    struct slice rows;
    struct slice columns;
    struct slice offsets;
    struct slice sizes;
};

struct package {
    struct debug_sections *sections;
    struct package_index index;
};

const char *split_unit_file_name(Dwarf_Die *skeleton)
{
    const char *name = die_text(skeleton, DW_AT_dwo_name);
    return name ? name : die_text(skeleton, DW_AT_GNU_dwo_name);
}

static uint64_t id_of_unit(Dwarf_CU *cu)
{
    uint64_t id = 0;
    dwarf_cu_info(cu, NULL, NULL, NULL, NULL, &id, NULL, NULL);
    return id;
}

/* Moves the sections and their file into `units`. Returns the new address of the sections. */
static struct debug_sections *keep_sections(struct split_units *units, struct elf_file *file,
                                            struct debug_sections *moved)
{
    struct debug_sections *kept = NEW(struct debug_sections);
    *kept = *moved;
    vector_push(&units->sections, kept);
    vector_push(&units->files, file);
    return kept;
}

/* Looks in `parts` of the sections for the split unit that has the skeleton's id. */
static bool open_split_unit(struct debug_sections *sections, const struct section_bytes *parts,
                            const struct skeleton *skeleton, struct split_unit *split)
{
    Dwarf *dwarf = parts->of[DEBUG_INFO].size ? debug_sections_open(sections, parts) : NULL;
    Dwarf_CU *cu = NULL;
    while (dwarf && dwarf_get_units(dwarf, cu, &cu, NULL, NULL, &split->top, NULL) == 0) {
        if (split->top.addr && id_of_unit(cu) == skeleton->id) {
            split->tables = split_tables_of(skeleton->sections, skeleton->die, parts, &split->top);
            return true;
        }
    }
    return false;
}

static bool open_dwo(struct split_units *units, const char *path, const struct skeleton *skeleton,
                     struct split_unit *split)
{
    struct elf_file *file = elf_file_open(path);
    struct debug_sections sections = {0};
    if (file && debug_sections_read(&sections, file, SECTIONS_OF_SPLIT_UNITS, 1) &&
        open_split_unit(&sections, &sections.bytes, skeleton, split)) {
        keep_sections(units, file, &sections);
        return true;
    }
    debug_sections_deinit(&sections);
    elf_file_close(file);
    return false;
}

/* A damaged index has no rows. */
static struct package_index read_index(const struct elf_file *file)
{
    struct byte_reader bytes = elf_reader(file, elf_section_named(file, ".debug_cu_index")->bytes);
    struct package_index index = {.is_standard = read_u16(&bytes) >= 5};
    read_u16(&bytes);
    index.column_count = read_u32(&bytes);
    index.row_count = read_u32(&bytes);
    uint64_t slot_count = read_u32(&bytes);
    index.ids = read_array(&bytes, slot_count, sizeof(uint64_t));
    index.rows = read_array(&bytes, slot_count, sizeof(uint32_t));
    index.columns = read_array(&bytes, index.column_count, sizeof(uint32_t));
    index.offsets = read_array(&bytes, index.row_count * index.column_count, sizeof(uint32_t));
    index.sizes = read_array(&bytes, index.row_count * index.column_count, sizeof(uint32_t));
    return bytes.failed || index.row_count > slot_count ? (struct package_index){0} : index;
}

static void find_packages(struct split_units *units, const struct debug_sources *sources)
{
    AUTO_PATHS string_vector paths = {0};
    search_named_paths(sources->scope, &paths);
    const char *owners[] = {sources->file->path, sources->dwarf_file->path,
                            sources->scope->recorded_path};
    for (size_t i = 0; i < ARRAY_LENGTH(owners); i++) {
        AUTO_FREE char *name = string_format("%s.dwp", path_base_name(owners[i]));
        search_linked_paths(sources->scope, owners[i], name, &paths);
    }
    vector_foreach (path, &paths) {
        struct elf_file *file = elf_file_open(*path);
        bool is_wanted = file && elf_section_named(file, ".debug_cu_index");
        vector_foreach (known, &units->files)
            is_wanted = is_wanted && !path_names_file(*path, &(*known)->status);
        if (!is_wanted) {
            elf_file_close(file);
            continue;
        }
        struct package package = {.index = read_index(file)};
        struct debug_sections sections = {0};
        debug_sections_read(&sections, file, SECTIONS_OF_SPLIT_UNITS, package.index.row_count);
        package.sections = keep_sections(units, file, &sections);
        vector_push(&units->packages, package);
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

/* The parts of the package's sections that belong to one unit; none if it is not there. */
static struct section_bytes parts_of_unit(const struct package *package, uint64_t id)
{
    const struct elf_file *file = package->sections->file;
    const struct package_index *index = &package->index;
    const struct section_bytes *whole = &package->sections->bytes;
    struct section_bytes parts = {.of[DEBUG_STR] = whole->of[DEBUG_STR]};
    uint64_t row = find_row(file, index->ids, index->rows, id);
    for (uint64_t i = 0; row && i < index->column_count; i++) {
        enum debug_section kind = section_of_column(
            (uint32_t)item_at(file, index->columns, i, sizeof(uint32_t)), index->is_standard);
        uint64_t cell = (row - 1) * index->column_count + i;
        if (kind != DEBUG_SECTION_COUNT)
            parts.of[kind] = slice_head(
                slice_skip(whole->of[kind], item_at(file, index->offsets, cell, sizeof(uint32_t))),
                item_at(file, index->sizes, cell, sizeof(uint32_t)));
    }
    return parts;
}

static bool find_in_packages(struct split_units *units, const struct skeleton *skeleton,
                             struct split_unit *split)
{
    vector_foreach (package, &units->packages) {
        struct section_bytes parts = parts_of_unit(package, skeleton->id);
        if (open_split_unit(package->sections, &parts, skeleton, split))
            return true;
    }
    return false;
}

bool split_units_find(struct split_units *units, const struct debug_sources *sources,
                      const struct debug_sections *sections, Dwarf_Die *skeleton,
                      struct split_unit *split)
{
    struct skeleton wanted = {skeleton, sections, id_of_unit(skeleton->cu)};
    if (!units->packages_are_found)
        find_packages(units, sources);
    units->packages_are_found = true;
    if (find_in_packages(units, &wanted, split))
        return true;

    const char *name = split_unit_file_name(skeleton);
    const char *home = die_text(skeleton, DW_AT_comp_dir);
    AUTO_FREE char *link = path_join(home && name[0] != '/' ? home : "", name);
    AUTO_PATHS string_vector paths = {0};
    search_linked_paths(sources->scope, sources->file->path, link, &paths);
    search_named_paths(sources->scope, &paths);
    vector_foreach (path, &paths) {
        if (open_dwo(units, *path, &wanted, split))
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
