#include "symbolize/elf/compression.h"

#include <libdeflate.h>
#include <zstd.h>

#include "base/decompress.h"
#include "base/limits.h"
#include "base/memory.h"

enum { COMPRESSED_WITH_ZSTD = 2 }; /* ELFCOMPRESS_ZSTD, which older headers lack */

bool compressed_section_read(const struct elf_file *file, const struct elf_section *section,
                             struct compressed_section *compressed)
{
    struct slice bytes = section->bytes;
    struct byte_reader reader = elf_reader(file, bytes);
    if (section->header.sh_flags & SHF_COMPRESSED) {
        size_t word = elf_word_size(file);
        compressed->method = read_u32(&reader);
        read_bytes(&reader, word - sizeof(uint32_t));
        compressed->inflated_size = read_word(&reader, word);
        read_word(&reader, word); /* the alignment */
    } else if (string_starts_with(section->name, ".z") && slice_take_prefix(&bytes, "ZLIB")) {
        reader = byte_reader_of(bytes, true);
        compressed->method = ELFCOMPRESS_ZLIB;
        compressed->inflated_size = read_u64(&reader);
    } else {
        return false;
    }
    compressed->stream = bytes_left(&reader);
    return true;
}

bool compressed_section_is_within_limits(const struct compressed_section *compressed)
{
    struct error *excess = check_inflated_size(compressed->inflated_size, compressed->stream.size,
                                               LIMIT_GZIP_FLOOR_BYTES, LIMIT_GZIP_RATIO);
    bool is_within = excess == NULL;
    error_destroy(excess);
    return is_within;
}

bool compressed_section_inflate(const struct compressed_section *compressed, void *out)
{
    struct slice stream = compressed->stream;
    size_t size = compressed->inflated_size;
    if (compressed->method == COMPRESSED_WITH_ZSTD)
        return ZSTD_decompress(out, size, stream.data, stream.size) == size;
    struct libdeflate_decompressor *inflater = check_allocation(libdeflate_alloc_decompressor());
    enum libdeflate_result result =
        libdeflate_zlib_decompress(inflater, stream.data, stream.size, out, size, NULL);
    libdeflate_free_decompressor(inflater);
    return result == LIBDEFLATE_SUCCESS;
}
