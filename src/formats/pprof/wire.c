#include "formats/pprof/wire.h"

#include "base/varint.h"

bool wire_read_scalars(struct slice message, uint64_t *fields, size_t count)
{
    memset(fields, 0, count * sizeof *fields);
    struct byte_reader reader = byte_reader_of(message, false);
    for (struct wire_field field; wire_next_field(&reader, &field);) {
        if (field.number < count)
            fields[field.number] = field.value;
    }
    return !reader.failed;
}

/* The processor cannot predict where a number ends, so this loop does not branch on that. */
bool wire_read_packed(struct slice packed, number_vector *numbers)
{
    vector_reserve(numbers, numbers->count + packed.size + 1);
    uint64_t *next = numbers->items + numbers->count;
    uint64_t value = 0;
    uint64_t shift = 0;
    uint64_t all_shifts = 0;
    for (size_t i = 0; i < packed.size; i++) {
        uint8_t byte = (uint8_t)packed.data[i];
        uint64_t goes_on = byte >> VARINT_PAYLOAD_BITS;
        all_shifts |= shift;
        *next = value |= (uint64_t)(byte & (VARINT_MORE - 1)) << shift % 64;
        next += 1 - goes_on;
        value &= -goes_on;
        shift = (shift + VARINT_PAYLOAD_BITS) & -goes_on;
    }
    numbers->count = (size_t)(next - numbers->items);
    return shift == 0 && all_shifts < 64;
}

struct slice wire_find_bytes(struct slice message, uint64_t number)
{
    struct slice found = {0};
    struct byte_reader reader = byte_reader_of(message, false);
    for (struct wire_field field; wire_next_field(&reader, &field);) {
        if (field.number == number)
            found = field.bytes;
    }
    return found;
}

void wire_write_varint(struct buffer *out, uint64_t value)
{
    char *end = put_varint(buffer_reserve(out, LONGEST_VARINT), value);
    buffer_resize(out, (size_t)(end - out->data));
}

void wire_write_number(struct buffer *out, unsigned number, uint64_t value)
{
    if (value == 0)
        return;
    wire_write_varint(out, number << WIRE_TYPE_BITS | WIRE_VARINT);
    wire_write_varint(out, value);
}

void wire_write_scalars(struct buffer *out, const uint64_t *fields, size_t count)
{
    for (unsigned number = 1; number < count; number++)
        wire_write_number(out, number, fields[number]);
}

static size_t varint_size(uint64_t value)
{
    return (size_t)(63 - __builtin_clzll(value | 1)) / VARINT_PAYLOAD_BITS + 1;
}

static void write_length(struct buffer *out, unsigned number, size_t size)
{
    wire_write_varint(out, number << WIRE_TYPE_BITS | WIRE_BYTES);
    wire_write_varint(out, size);
}

void wire_write_bytes(struct buffer *out, unsigned number, struct slice bytes)
{
    write_length(out, number, bytes.size);
    buffer_add(out, bytes);
}

void wire_write_message(struct buffer *out, unsigned number, const uint64_t *fields, size_t count)
{
    size_t size = 0;
    for (size_t i = 1; i < count; i++)
        size += fields[i] ? varint_size(i << WIRE_TYPE_BITS) + varint_size(fields[i]) : 0;
    write_length(out, number, size);
    wire_write_scalars(out, fields, count);
}

void wire_write_packed(struct buffer *out, unsigned number, const number_vector *numbers)
{
    if (numbers->count == 0)
        return;
    size_t size = 0;
    vector_foreach (value, numbers)
        size += varint_size(*value);
    write_length(out, number, size);
    char *next = buffer_reserve(out, size);
    for (size_t i = 0, count = numbers->count; i < count; i++)
        next = put_varint(next, numbers->items[i]);
    buffer_resize(out, out->size + size);
}
