/* Compressed sections. libelf can inflate them too, but is slower than libdeflate,
 * and knows zstd only from elfutils 0.189 on. */
#pragma once

#include "symbolize/elf/elf_file.h"

struct compressed_section {
    uint32_t method;
    uint64_t inflated_size; /* as the file claims it */
    struct slice stream;
};

/* Reads a section's compression header. Fails if the section is not compressed. */
bool compressed_section_read(const struct elf_file *file, const struct elf_section *section,
                             struct compressed_section *compressed);

/* Whether the claimed size is within the limits on inflation. */
bool compressed_section_is_within_limits(const struct compressed_section *compressed);

/* Fails unless the stream gives just `inflated_size` bytes, for which `out` must have room. */
bool compressed_section_inflate(const struct compressed_section *compressed, void *out);
