/* One record of a perf.data file or of a ring buffer. <linux/perf_event.h> describes those that the
 * kernel writes. */
#pragma once

#include <linux/perf_event.h>

#include "base/byte_reader.h"
#include "base/error.h"

/* Record types that <linux/perf_event.h> may lack: the perf tool's own, and newer kernels'. */
enum {
    RECORD_CALLCHAIN_DEFERRED = 22,
    RECORD_ATTR = 64,
    RECORD_TRACING_DATA = 66,
    RECORD_BUILD_ID = 67,
    RECORD_FINISHED_ROUND = 68,
    RECORD_AUXTRACE = 71,
    RECORD_AUXTRACE_ERROR = 72,
    RECORD_EVENT_UPDATE = 78,
    RECORD_FEATURE = 80,
    RECORD_COMPRESSED = 81,
    RECORD_FINISHED_INIT = 82,
    RECORD_COMPRESSED2 = 83,
};

enum { RECORD_HEADER_BYTES = 8, WORD_BYTES = 8 };
enum { MMAP_BUILD_ID_BYTES = 20, MISC_MMAP_HAS_BUILD_ID = 1 << 14 };

struct record {
    struct slice body;
    size_t offset; /* in its file; for an inflated record, that of the compressed one */
    uint32_t type;
    uint16_t misc;
    bool big_endian;
    bool is_transient; /* its memory will be reused, so whoever keeps the body must copy it */
};

static inline struct byte_reader record_reader(const struct record *record)
{
    return byte_reader_of(record->body, record->big_endian);
}

/* The mode that the processor was in, such as PERF_RECORD_MISC_KERNEL. */
static inline unsigned record_mode(const struct record *record)
{
    unsigned mode = record->misc & PERF_RECORD_MISC_CPUMODE_MASK;
    return mode == PERF_RECORD_MISC_CPUMODE_UNKNOWN ? PERF_RECORD_MISC_USER : mode;
}

static inline bool is_switch_or_exit(const struct record *record)
{
    return record->type == PERF_RECORD_SWITCH || record->type == PERF_RECORD_SWITCH_CPU_WIDE ||
           record->type == PERF_RECORD_EXIT;
}

/* Takes a whole record. Fails, and takes nothing, if there is less or its size is impossible. */
static inline bool record_take(struct byte_reader *bytes, struct record *record)
{
    struct byte_reader rest = *bytes;
    record->big_endian = rest.big_endian;
    record->type = read_u32(&rest);
    record->misc = read_u16(&rest);
    record->body = read_bytes(&rest, (uint64_t)read_u16(&rest) - RECORD_HEADER_BYTES);
    if (!rest.failed)
        *bytes = rest;
    return !rest.failed;
}

/* An error if the record's reader ran out of bytes. */
MUST_CHECK static inline struct error *record_check(const struct record *record,
                                                    const struct byte_reader *reader)
{
    if (LIKELY(!reader->failed))
        return NULL;
    return error_create(ERROR_INPUT, "at byte %zu: a record of type %u is too short for its fields",
                        record->offset, record->type);
}

/* Text in a field of `size` bytes that is padded with NULs. */
static inline struct slice read_padded_string(struct byte_reader *reader, uint64_t size)
{
    struct byte_reader field = byte_reader_of(read_bytes(reader, size), false);
    return read_string(&field);
}
