#include "base/gzip.h"

#include <inttypes.h>
#include <libdeflate.h>
#include <limits.h>
#define ZLIB_CONST
#include <zlib.h>

#include "base/byte_reader.h"
#include "base/interrupt.h"
#include "base/limits.h"
#include "base/memory.h"

enum {
    STREAM_STEP_BYTES = 1 << 20,
    COMPRESSION_LEVEL = 1,
    GZIP_WINDOW_BITS = MAX_WBITS + 16,
    TRUSTED_RATIO = 64,
};

bool gzip_recognize(struct slice bytes)
{
    return slice_starts_with(bytes, "\x1f\x8b");
}

struct error *check_inflated_size(uint64_t inflated, uint64_t compressed, unsigned floor,
                                  unsigned ratio)
{
    if (inflated > LIMIT_INFLATED_BYTES)
        return error_create(ERROR_INPUT, "the inflated size is over the limit of %" PRIu64 " GiB",
                            LIMIT_INFLATED_BYTES >> 30);
    if (inflated > floor && inflated / ratio > compressed)
        return error_create(ERROR_INPUT,
                            "the inflated size is over the limit of %u MiB for data that is "
                            "compressed more than %u to 1",
                            floor >> 20, ratio);
    return NULL;
}

/* Inflates the usual kind of file with libdeflate: one whole member, whose trailer gives its size.
 * Returns false for any other. libdeflate is three times as fast as zlib, but it cannot stream, and
 * gives nothing of a member that is cut short. */
static bool inflate_at_once(struct slice bytes, size_t stored_size, struct buffer *out)
{
    struct byte_reader trailer =
        byte_reader_of(slice_skip(bytes, bytes.size - sizeof(uint32_t)), false);
    size_t size = read_u32(&trailer);
    /* If the file is cut short, `size` is garbage. So a size that is implausible, or cannot be
     * allocated, only means that zlib must take over. */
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

static void stream_end(z_stream *stream)
{
    inflateEnd(stream);
}

static bool is_padding(struct slice bytes)
{
    while (bytes.size && (*bytes.data == '\0' || is_blank(*bytes.data)))
        bytes = slice_skip(bytes, 1);
    return bytes.size == 0;
}

static struct error *inflate_in_steps(struct slice bytes, size_t stored_size, struct buffer *out,
                                      bool *is_whole)
{
    size_t size = bytes.size;
    CLEANUP(stream_end) z_stream stream = {0};
    check_allocation(inflateInit2(&stream, GZIP_WINDOW_BITS) == Z_OK ? &stream : NULL);
    int status = Z_OK;
    while (status == Z_OK || (status == Z_STREAM_END && gzip_recognize(bytes))) {
        TRY(interrupt_check());
        TRY(check_inflated_size(out->size, MIN(size - bytes.size, stored_size),
                                LIMIT_GZIP_FLOOR_BYTES, LIMIT_GZIP_RATIO));
        if (status == Z_STREAM_END)
            inflateReset(&stream);
        stream.next_in = (const Bytef *)bytes.data;
        stream.avail_in = (uInt)MIN(bytes.size, UINT_MAX);
        stream.next_out = (Bytef *)buffer_reserve(out, STREAM_STEP_BYTES);
        stream.avail_out = STREAM_STEP_BYTES;
        status = inflate(&stream, Z_NO_FLUSH);
        buffer_resize(out, out->size + STREAM_STEP_BYTES - stream.avail_out);
        bytes = slice_between((const char *)stream.next_in, slice_end(bytes));
    }
    check_allocation(status == Z_MEM_ERROR ? NULL : &stream);
    if (status == Z_DATA_ERROR)
        return error_create(ERROR_INPUT, "at byte %zu: damaged gzip data: %s", size - bytes.size,
                            stream.msg);
    *is_whole = status == Z_STREAM_END && is_padding(bytes);
    return NULL;
}

struct error *gzip_inflate(struct slice bytes, size_t stored_size, struct buffer *out,
                           bool *is_whole)
{
    *is_whole = true;
    return inflate_at_once(bytes, stored_size, out)
               ? NULL
               : inflate_in_steps(bytes, stored_size, out, is_whole);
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
