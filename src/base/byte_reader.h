/* The bounds-checked reader behind all binary parsing. A read past the end gives zeros and sets
 * `failed`, which stays set: read a whole record, then check once. */
#pragma once

#include <endian.h>

#include "base/compiler.h"
#include "base/slice.h"

struct byte_reader {
    const char *next;
    const char *end;
    bool big_endian;
    bool failed;
};

static inline struct byte_reader byte_reader_of(struct slice bytes, bool big_endian)
{
    const char *start = bytes.size ? bytes.data : "";
    return (struct byte_reader){.next = start, .end = start + bytes.size, .big_endian = big_endian};
}

static inline struct slice bytes_left(const struct byte_reader *reader)
{
    return slice_between(reader->next, reader->end);
}

static inline bool bytes_remain(const struct byte_reader *reader)
{
    return reader->next < reader->end;
}

static inline void byte_reader_fail(struct byte_reader *reader)
{
    reader->failed = true;
    reader->next = reader->end;
}

/* An empty slice if there are fewer than `size` bytes. */
static inline struct slice read_bytes(struct byte_reader *reader, uint64_t size)
{
    if (UNLIKELY(size > bytes_left(reader).size)) {
        byte_reader_fail(reader);
        size = 0;
    }
    reader->next += size;
    return (struct slice){reader->next - size, size};
}

/* The bytes of `count` items, however large a count the file claims. */
static inline struct slice read_array(struct byte_reader *reader, uint64_t count, size_t item_size)
{
    uint64_t size;
    return read_bytes(reader, __builtin_mul_overflow(count, item_size, &size) ? UINT64_MAX : size);
}

/* An unsigned integer of 1 to 8 bytes. */
static inline uint64_t read_word(struct byte_reader *reader, size_t size)
{
    struct slice bytes = read_bytes(reader, size);
    uint64_t word = 0;
    if (UNLIKELY(bytes.size != size))
        return 0;
    if (UNLIKELY(reader->big_endian)) {
        memcpy((char *)&word + sizeof word - size, bytes.data, size);
        return be64toh(word);
    }
    memcpy(&word, bytes.data, size);
    return le64toh(word);
}

static inline uint8_t read_u8(struct byte_reader *reader)
{
    return (uint8_t)read_word(reader, sizeof(uint8_t));
}

static inline uint16_t read_u16(struct byte_reader *reader)
{
    return (uint16_t)read_word(reader, sizeof(uint16_t));
}

static inline uint32_t read_u32(struct byte_reader *reader)
{
    return (uint32_t)read_word(reader, sizeof(uint32_t));
}

static inline uint64_t read_u64(struct byte_reader *reader)
{
    return read_word(reader, sizeof(uint64_t));
}

/* Widens a number in two's complement from 1 to 64 bits. */
static inline uint64_t extend_sign(uint64_t value, size_t bits)
{
    uint64_t sign = UINT64_C(1) << (bits - 1);
    return (value ^ sign) - sign;
}

enum { VARINT_PAYLOAD_BITS = 7, VARINT_MORE = 1 << VARINT_PAYLOAD_BITS };

/* Protobuf's varint, which is DWARF's unsigned LEB128. */
static inline uint64_t read_varint(struct byte_reader *reader)
{
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64 && bytes_remain(reader); shift += VARINT_PAYLOAD_BITS) {
        uint8_t byte = (uint8_t)*reader->next++;
        value |= (uint64_t)(byte & (VARINT_MORE - 1)) << shift;
        if (byte < VARINT_MORE)
            return value;
    }
    byte_reader_fail(reader);
    return 0;
}

/* DWARF's signed LEB128, in two's complement. */
static inline uint64_t read_signed_varint(struct byte_reader *reader)
{
    const char *start = reader->next;
    uint64_t value = read_varint(reader);
    size_t bits = (size_t)(reader->next - start) * VARINT_PAYLOAD_BITS;
    return bits && bits < 64 ? extend_sign(value, bits) : value;
}

/* Text up to a NUL, which is consumed, or up to the end. */
static inline struct slice read_string(struct byte_reader *reader)
{
    struct slice text = {reader->next, strnlen(reader->next, bytes_left(reader).size)};
    read_bytes(reader, MIN(text.size + 1, bytes_left(reader).size));
    return text;
}
