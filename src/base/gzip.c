#include "base/gzip.h"

#include <libdeflate.h>
#include <limits.h>
#define ZLIB_CONST
#include <zlib.h>

#include "base/byte_reader.h"
#include "base/memory.h"

enum {
    SMALL_BYTES = 2 << 20,
    COMPRESSION_LEVEL = 1,
    GZIP_WINDOW_BITS = MAX_WBITS + 16,
    TRUSTED_RATIO = 64,
};

bool gzip_recognize(struct slice bytes)
{
    return slice_starts_with(bytes, "\x1f\x8b");
}

/* What the trailer says. If the file is cut short, or has several members, that is not its size. */
static size_t stated_size(struct slice bytes)
{
    struct byte_reader trailer =
        byte_reader_of(slice_skip(bytes, bytes.size - sizeof(uint32_t)), false);
    return read_u32(&trailer);
}

/* A profile.proto is told from text by the numbers of its first fields, which are control
 * characters, and from the other binary formats by their NULs. */
static bool holds_protobuf(struct slice bytes)
{
    enum { HEAD_BYTES = 32, FIRST_VARINT_FIELD = 8, MAGIC_BYTES = 10 };
    Bytef head[HEAD_BYTES] = {0};
    z_stream stream = {.next_in = (const Bytef *)bytes.data,
                       .avail_in = (uInt)MIN(bytes.size, UINT_MAX),
                       .next_out = head,
                       .avail_out = sizeof head};
    check_allocation(inflateInit2(&stream, GZIP_WINDOW_BITS) == Z_OK ? &stream : NULL);
    inflate(&stream, Z_NO_FLUSH);
    inflateEnd(&stream);
    return memchr(head, FIRST_VARINT_FIELD, sizeof head) && !memchr(head, 0, MAGIC_BYTES);
}

bool gzip_suits_memory(struct slice bytes)
{
    return stated_size(bytes) <= SMALL_BYTES || holds_protobuf(bytes);
}

bool gzip_inflate_at_once(struct slice bytes, size_t stored_size, struct buffer *out)
{
    size_t size = stated_size(bytes);
    char *room = size / TRUSTED_RATIO > stored_size ? NULL : allocate_if_possible(size + 1);
    if (!room)
        return false;
    *out = (struct buffer){.data = room, .capacity = size + 1};
    struct libdeflate_decompressor *inflater = check_allocation(libdeflate_alloc_decompressor());
    size_t consumed = 0;
    enum libdeflate_result result = libdeflate_gzip_decompress_ex(inflater, bytes.data, bytes.size,
                                                                  room, size, &consumed, NULL);
    libdeflate_free_decompressor(inflater);
    bool is_done = result == LIBDEFLATE_SUCCESS && consumed == bytes.size;
    if (is_done)
        buffer_resize(out, size);
    else
        buffer_deinit(out);
    return is_done;
}

void gzip_deflate(struct slice bytes, struct buffer *out)
{
    struct libdeflate_compressor *deflater =
        check_allocation(libdeflate_alloc_compressor(COMPRESSION_LEVEL));
    size_t room = libdeflate_gzip_compress_bound(deflater, bytes.size);
    size_t size =
        libdeflate_gzip_compress(deflater, bytes.data, bytes.size, buffer_reserve(out, room), room);
    buffer_resize(out, out->size + size);
    libdeflate_free_compressor(deflater);
}
