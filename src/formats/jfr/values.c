/* How a chunk encodes its values. */
#include <unistr.h>

#include "base/limits.h"
#include "base/memory.h"
#include "formats/jfr/chunk.h"

enum string_tag { STRING_NULL, STRING_EMPTY, STRING_KEY, STRING_UTF8, STRING_UTF16, STRING_LATIN1 };

/* Each item takes at least a byte. */
static uint64_t read_count(const struct jfr_chunk *chunk, struct byte_reader *reader)
{
    uint64_t count = jfr_read_integer(chunk, reader, sizeof(uint32_t));
    if (count <= bytes_left(reader).size)
        return count;
    byte_reader_fail(reader);
    return 0;
}

static struct slice convert_string(struct jfr_chunk *chunk, struct byte_reader *reader,
                                   enum string_tag tag)
{
    enum { LONGEST_UTF8 = 4 };
    size_t count = read_count(chunk, reader);
    AUTO_FREE uint16_t *units = NEW_ARRAY(uint16_t, count);
    for (size_t i = 0; i < count; i++)
        units[i] = tag == STRING_LATIN1 ? read_u8(reader)
                                        : (uint16_t)jfr_read_integer(chunk, reader, sizeof *units);
    AUTO_BUFFER struct buffer text = {0};
    for (size_t i = 0; i < count;) {
        ucs4_t code;
        uint8_t bytes[LONGEST_UTF8];
        i += (size_t)u16_mbtouc(&code, units + i, count - i);
        buffer_add(&text, (struct slice){(const char *)bytes,
                                         (size_t)u8_uctomb(bytes, code, sizeof bytes)});
    }
    return blob_pool_get(&chunk->texts, blob_pool_intern(&chunk->texts, buffer_slice(&text)));
}

struct slice jfr_read_string(struct jfr_chunk *chunk, struct byte_reader *reader)
{
    enum string_tag tag = read_u8(reader);
    if (tag == STRING_UTF8)
        return read_bytes(reader, read_count(chunk, reader));
    if (tag == STRING_UTF16 || tag == STRING_LATIN1)
        return convert_string(chunk, reader, tag);
    if (tag > STRING_EMPTY)
        byte_reader_fail(reader);
    return slice_of("");
}

/* Most of a file is skipped this way, once or twice. It looks at eight bytes at a time. */
static void skip_compressed_integers(struct byte_reader *reader, uint64_t count)
{
    const uint64_t top_bits = UINT64_MAX / UINT8_MAX * VARINT_MORE;
    const char *at = reader->next;
    for (uint64_t word; count > 0 && reader->end - at > (ptrdiff_t)sizeof word;) {
        memcpy(&word, at, sizeof word);
        uint64_t last_bytes = ~le64toh(word) & top_bits;
        size_t size = sizeof word + 1; /* if none of the eight is the last */
        do {
            size = last_bytes ? (size_t)__builtin_ctzll(last_bytes) / 8 + 1 : size;
            last_bytes &= last_bytes - 1;
        } while (--count > 0 && last_bytes);
        at += size;
    }
    reader->next = at;
    for (; count > 0 && !reader->failed; count--)
        jfr_read_compressed(reader);
}

static void skip_string(const struct jfr_chunk *chunk, struct byte_reader *reader)
{
    enum string_tag tag = read_u8(reader);
    if (tag == STRING_KEY) {
        jfr_read_integer(chunk, reader, sizeof(uint64_t));
    } else if (tag == STRING_UTF8 || tag == STRING_LATIN1) {
        read_bytes(reader, read_count(chunk, reader));
    } else if (tag == STRING_UTF16) {
        for (uint64_t count = read_count(chunk, reader); count > 0; count--)
            jfr_read_integer(chunk, reader, sizeof(uint16_t));
    } else if (tag > STRING_EMPTY) {
        byte_reader_fail(reader);
    }
}

static void skip_nested(const struct jfr_chunk *chunk, const struct jfr_type *type,
                        struct byte_reader *reader, size_t depth);

/* NOLINTBEGIN(misc-no-recursion): LIMIT_RECORD_NESTING bounds it. */
static inline void skip_field(const struct jfr_chunk *chunk, const struct jfr_field *field,
                              struct byte_reader *reader, size_t depth)
{
    uint64_t count = field->is_array ? read_count(chunk, reader) : 1;
    if (!field->is_key && field->type->is_all_compressed) {
        skip_compressed_integers(reader, count * field->type->field_count);
        return;
    }
    for (; count > 0 && !reader->failed; count--) {
        if (field->is_key)
            jfr_read_integer(chunk, reader, sizeof(uint64_t));
        else if (field->type->encoding == JFR_INTEGER)
            jfr_read_integer(chunk, reader, field->type->size);
        else
            skip_nested(chunk, field->type, reader, depth + 1);
    }
}

/* A record within another must have a field. So all work here takes bytes, and is bounded by them.
 */
static void skip_nested(const struct jfr_chunk *chunk, const struct jfr_type *type,
                        struct byte_reader *reader, size_t depth)
{
    if (type->encoding == JFR_INTEGER)
        jfr_read_integer(chunk, reader, type->size);
    else if (type->encoding == JFR_FIXED)
        read_bytes(reader, type->size);
    else if (type->encoding == JFR_STRING)
        skip_string(chunk, reader);
    else if (depth > LIMIT_RECORD_NESTING || (depth > 0 && type->field_count == 0))
        byte_reader_fail(reader);
    for (size_t i = 0; type->encoding == JFR_RECORD && i < type->field_count && !reader->failed;
         i++)
        skip_field(chunk, &chunk->fields.items[type->first_field + i], reader, depth);
}
/* NOLINTEND(misc-no-recursion) */

void jfr_skip(const struct jfr_chunk *chunk, const struct jfr_type *type,
              struct byte_reader *reader)
{
    if (type->is_all_compressed)
        skip_compressed_integers(reader, type->field_count);
    else
        skip_nested(chunk, type, reader, 0);
}

/* Reads a key, and gives its constant. */
static struct jfr_value follow_key(const struct jfr_chunk *chunk, const struct jfr_type *type,
                                   struct byte_reader *reader)
{
    struct jfr_key key = {type, jfr_read_integer(chunk, reader, sizeof(uint64_t))};
    uint32_t index = key_pool_find(&chunk->keys, &key);
    if (index == NO_ID || reader->failed)
        return (struct jfr_value){.is_lost = key.number != 0};
    struct jfr_constant *constant = &chunk->constants.items[index];
    return (struct jfr_value){
        type, byte_reader_of(slice_between(constant->position, slice_end(chunk->records)), true),
        &constant->memo};
}

/* Moves the record's reader to the field. */
static const struct jfr_field *find_field(const struct jfr_chunk *chunk, struct jfr_value *record,
                                          const char *name)
{
    struct slice wanted = slice_of(name);
    for (size_t i = 0; record->type && i < record->type->field_count && !record->reader.failed;
         i++) {
        const struct jfr_field *field = &chunk->fields.items[record->type->first_field + i];
        if (slices_equal(field->name, wanted))
            return field;
        skip_field(chunk, field, &record->reader, 0);
    }
    return NULL;
}

struct jfr_value jfr_get(const struct jfr_chunk *chunk, struct jfr_value record, const char *name)
{
    const struct jfr_field *field = find_field(chunk, &record, name);
    if (!field || field->is_array)
        return (struct jfr_value){.is_lost = record.is_lost};
    return field->is_key ? follow_key(chunk, field->type, &record.reader)
                         : (struct jfr_value){field->type, record.reader};
}

struct jfr_value jfr_get_array(const struct jfr_chunk *chunk, struct jfr_value record,
                               const char *name, uint64_t *count)
{
    const struct jfr_field *field = find_field(chunk, &record, name);
    *count = field && field->is_array && !field->is_key ? read_count(chunk, &record.reader) : 0;
    return *count ? (struct jfr_value){field->type, record.reader} : (struct jfr_value){0};
}

uint64_t jfr_number(const struct jfr_chunk *chunk, struct jfr_value value)
{
    if (value.type && value.type->encoding == JFR_INTEGER)
        return jfr_read_integer(chunk, &value.reader, value.type->size);
    return value.type && value.type->encoding == JFR_FIXED && value.type->size == 1
               ? read_u8(&value.reader)
               : 0;
}

struct slice jfr_text(struct jfr_chunk *chunk, struct jfr_value value)
{
    if (!value.type || value.type->encoding != JFR_STRING)
        return slice_of("");
    struct byte_reader after_tag = value.reader;
    if (read_u8(&after_tag) == STRING_KEY)
        value = follow_key(chunk, value.type, &after_tag);
    return value.type ? jfr_read_string(chunk, &value.reader) : slice_of("");
}
