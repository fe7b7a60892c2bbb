#include "symbolize/elf/mini_debug_info.h"

#include <lzma.h>

enum { STEP_BYTES = 1 << 16, MOST_BYTES = 1 << 28 };

struct elf_file *mini_debug_info_open(const struct elf_file *file)
{
    const struct elf_section *section = elf_section_named(file, ".gnu_debugdata");
    if (!section)
        return NULL;
    CLEANUP(lzma_end) lzma_stream stream = LZMA_STREAM_INIT;
    lzma_ret status = lzma_stream_decoder(&stream, MOST_BYTES, 0);
    stream.next_in = (const uint8_t *)section->bytes.data;
    stream.avail_in = section->bytes.size;
    AUTO_BUFFER struct buffer inner = {0};
    while (status == LZMA_OK && inner.size < MOST_BYTES) {
        stream.next_out = (uint8_t *)buffer_reserve(&inner, STEP_BYTES);
        stream.avail_out = STEP_BYTES;
        status = lzma_code(&stream, LZMA_FINISH);
        buffer_resize(&inner, (size_t)stream.total_out);
    }
    return status == LZMA_STREAM_END ? elf_file_from_buffer(file->path, &inner) : NULL;
}
