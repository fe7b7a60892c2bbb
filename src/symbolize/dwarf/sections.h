/* The DWARF sections of one file, inflated, and libdw's handles on them.
 *
 * libdw is never given the file itself. It would inflate every section, slowly and whether it is
 * needed or not, and would open any path that the file links to, even a FIFO. It gets an ELF image
 * in memory that lists only the sections below. */
#pragma once

#include <elfutils/libdw.h>

#include "base/file.h"
#include "symbolize/elf/elf_file.h"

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
    DEBUG_FRAME,
    DEBUG_SECTION_COUNT,
};

/* Which of a file's sections to read. */
enum section_set {
    SECTIONS_OF_UNITS,       /* all but .debug_frame */
    SECTIONS_OF_SPLIT_UNITS, /* the same, with names that end in .dwo */
    SECTIONS_OF_CALL_FRAMES, /* .debug_frame alone */
};

struct section_bytes {
    struct slice of[DEBUG_SECTION_COUNT];
};

struct debug_image {
    Elf *elf;
    Dwarf *dwarf;
};

/* Borrows its file. A zeroed one is empty. */
struct debug_sections {
    const struct elf_file *file;
    enum section_set set;
    struct section_bytes bytes;

    /* Room for the ELF headers of each image, and after that the sections. */
    struct contents memory;
    size_t free_headers;
    struct watch *watches[DEBUG_SECTION_COUNT]; /* of those that are mapped from the file */
    VECTOR(struct debug_image) images;
};

/* Fills a zeroed `sections`, which can then be opened `image_count` times. Fails if a section
 * cannot be inflated; the others are still there. */
bool debug_sections_read(struct debug_sections *sections, const struct elf_file *file,
                         enum section_set set, size_t image_count);

/* A handle on `parts`, which must lie within sections->bytes, or NULL if libdw refuses them.
 * It lives as long as the sections. */
Dwarf *debug_sections_open(struct debug_sections *sections, const struct section_bytes *parts);

void debug_sections_deinit(struct debug_sections *sections);
