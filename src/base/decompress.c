#include "base/decompress.h"

#include <inttypes.h>
#include <lzma.h>
#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

#include "base/gzip.h"
#include "base/interrupt.h"
#include "base/limits.h"
#include "base/memory.h"
#include "base/spool.h"

enum { STEP_BYTES = 1 << 18, GZIP_WINDOW_BITS = MAX_WBITS + 16 };

/* One call of a library: it takes from `input`, and writes at most STEP_BYTES to `output`. */
struct step {
    struct slice input;
    char *output;
    size_t produced;
    bool ends_member;
    const char *fault; /* what is wrong with the data, or NULL */
};

struct decoder {
    z_stream gzip;
    ZSTD_DStream *zstd;
    lzma_stream xz;
};

static void decoder_deinit(struct decoder *decoder)
{
    inflateEnd(&decoder->gzip);
    ZSTD_freeDStream(decoder->zstd);
    lzma_end(&decoder->xz);
}

static void start_gzip(struct decoder *decoder)
{
    inflateEnd(&decoder->gzip);
    check_allocation(inflateInit2(&decoder->gzip, GZIP_WINDOW_BITS) == Z_OK ? decoder : NULL);
}

static void step_gzip(struct decoder *decoder, struct step *step)
{
    z_stream *stream = &decoder->gzip;
    stream->next_in = (const Bytef *)step->input.data;
    stream->avail_in = (uInt)step->input.size;
    stream->next_out = (Bytef *)step->output;
    stream->avail_out = STEP_BYTES;
    int status = inflate(stream, Z_NO_FLUSH);
    check_allocation(status == Z_MEM_ERROR ? NULL : stream);
    step->input = slice_skip(step->input, step->input.size - stream->avail_in);
    step->produced = STEP_BYTES - stream->avail_out;
    step->ends_member = status == Z_STREAM_END;
    step->fault = status == Z_DATA_ERROR ? stream->msg : NULL;
}

/* pzstd starts with a frame that is to be skipped. */
static bool recognize_zstd(struct slice bytes)
{
    return slice_starts_with(bytes, "\x28\xb5\x2f\xfd") ||
           slice_starts_with(bytes, "\x50\x2a\x4d\x18");
}

static void start_zstd(struct decoder *decoder)
{
    if (!decoder->zstd)
        decoder->zstd = check_allocation(ZSTD_createDStream());
}

static void step_zstd(struct decoder *decoder, struct step *step)
{
    ZSTD_inBuffer in = {step->input.data, step->input.size, 0};
    ZSTD_outBuffer out = {step->output, STEP_BYTES, 0};
    size_t status = ZSTD_decompressStream(decoder->zstd, &out, &in);
    step->input = slice_skip(step->input, in.pos);
    step->produced = out.pos;
    step->ends_member = status == 0;
    step->fault = ZSTD_isError(status) ? ZSTD_getErrorName(status) : NULL;
}

static bool recognize_xz(struct slice bytes)
{
    return slice_starts_with(bytes, "\3757zXZ");
}

static void start_xz(struct decoder *decoder)
{
    lzma_ret status = lzma_stream_decoder(&decoder->xz, LIMIT_XZ_MEMORY_BYTES, 0);
    check_allocation(status == LZMA_OK ? decoder : NULL);
}

static void step_xz(struct decoder *decoder, struct step *step)
{
    lzma_stream *stream = &decoder->xz;
    stream->next_in = (const uint8_t *)step->input.data;
    stream->avail_in = step->input.size;
    stream->next_out = (uint8_t *)step->output;
    stream->avail_out = STEP_BYTES;
    lzma_ret status = lzma_code(stream, LZMA_RUN);
    check_allocation(status == LZMA_MEM_ERROR ? NULL : stream);
    step->input = slice_skip(step->input, step->input.size - stream->avail_in);
    step->produced = STEP_BYTES - stream->avail_out;
    step->ends_member = status == LZMA_STREAM_END;
    if (status == LZMA_MEMLIMIT_ERROR)
        step->fault = "its dictionary is over the limit";
    else if (status != LZMA_OK && status != LZMA_STREAM_END && status != LZMA_BUF_ERROR)
        step->fault = "it cannot be decoded";
}

static const struct codec {
    const char *name;
    unsigned ratio;
    bool (*recognize)(struct slice bytes);
    void (*start_member)(struct decoder *decoder);
    void (*step)(struct decoder *decoder, struct step *step);
} codecs[] = {
    {"gzip", LIMIT_GZIP_RATIO, gzip_recognize, start_gzip, step_gzip},
    {"zstd", LIMIT_ZSTD_RATIO, recognize_zstd, start_zstd, step_zstd},
    {"xz", LIMIT_ZSTD_RATIO, recognize_xz, start_xz, step_xz},
};

static const struct codec *codec_of(struct slice bytes)
{
    for (size_t i = 0; i < ARRAY_LENGTH(codecs); i++) {
        if (codecs[i].recognize(bytes))
            return &codecs[i];
    }
    return NULL;
}

bool is_compressed(struct slice bytes)
{
    return codec_of(bytes) != NULL;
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

static struct slice without_padding(struct slice bytes)
{
    while (bytes.size && (*bytes.data == '\0' || is_blank(*bytes.data)))
        bytes = slice_skip(bytes, 1);
    return bytes;
}

static struct error *decompress_in_steps(struct decompression *job, const struct codec *codec)
{
    struct slice packed = job->packed->bytes;
    CLEANUP(decoder_deinit) struct decoder decoder = {.xz = LZMA_STREAM_INIT};
    CLEANUP(spool_deinit) struct spool spool = SPOOL_EMPTY;
    AUTO_FREE char *block = allocate(STEP_BYTES, 1);
    codec->start_member(&decoder);
    for (struct slice rest = packed;;) {
        struct step step = {.input = slice_head(rest, STEP_BYTES), .output = block};
        codec->step(&decoder, &step);
        struct slice taken = slice_between(rest.data, step.input.data);
        rest = slice_skip(rest, taken.size);
        size_t offset = packed.size - rest.size;
        if (step.fault)
            return error_create(ERROR_INPUT, "at byte %zu: damaged %s data: %s", offset,
                                codec->name, step.fault);
        TRY(spool_add(&spool, (struct slice){block, step.produced}));
        TRY(check_inflated_size(spool.size, MIN(offset, job->stored_size), LIMIT_GZIP_FLOOR_BYTES,
                                codec->ratio));
        TRY(interrupt_check());
        progress_update(job->progress, (double)offset / (double)packed.size);
        if (job->packed->is_mapped)
            mapped_pages_release(taken);
        if (step.ends_member) {
            rest = without_padding(rest);
            job->is_whole = rest.size == 0;
            if (!codec->recognize(rest))
                break;
            codec->start_member(&decoder);
        } else if (taken.size == 0 && step.produced == 0) {
            break;
        }
    }
    return spool_finish(&spool, &job->inflated);
}

struct error *decompress(struct decompression *job)
{
    struct slice packed = job->packed->bytes;
    AUTO_BUFFER struct buffer whole = {0};
    job->is_whole = gzip_recognize(packed) && gzip_suits_memory(packed) &&
                    gzip_inflate_at_once(packed, job->stored_size, &whole);
    if (!job->is_whole)
        return decompress_in_steps(job, codec_of(packed));
    job->inflated = contents_from_buffer(&whole);
    return NULL;
}
