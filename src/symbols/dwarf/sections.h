/* The DWARF sections that naming addresses needs, inflated, and libdw's view of them. */
#pragma once

#include <elfutils/libdw.h>

#include "base/file.h"
#include "symbols/elf/elf_file.h"

/* The largest come first, as they are inflated in this order. */
enum debug_section {
    DEBUG_INFO,
    DEBUG_STR,
    DEBUG_LINE,
    DEBUG_ABBREV,
    DEBUG_RNGLISTS,
    DEBUG_RANGES,
    DEBUG_TYPES,
    DEBUG_LINE_STR,
    DEBUG_STR_OFFSETS,
    DEBUG_ADDR,
    DEBUG_SECTION_COUNT,
};

/* Borrows its file. A zeroed one is empty. */
struct debug_sections {
    const struct elf_file *file;
    bool is_split; /* the names end in .dwo */
    struct slice bytes[DEBUG_SECTION_COUNT];
    struct contents inflated[DEBUG_SECTION_COUNT];

    Elf *image;
    struct contents image_names;
    Dwarf *dwarf;
};

/* Fills `bytes`, given `file` and `is_split`. Fails if a section cannot be inflated. */
bool debug_sections_read(struct debug_sections *sections);

/* Makes `dwarf` from `bytes`. It knows no path and no link, so libdw opens nothing through it
 * unless it is asked for the other half of a skeleton unit. */
bool debug_sections_open(struct debug_sections *sections);

void debug_sections_deinit(struct debug_sections *sections);
