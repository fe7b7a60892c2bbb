/* Writing protobuf's varints, which byte_reader.h reads. */
#pragma once

#include "base/byte_reader.h"

enum { LONGEST_VARINT = 10 };

/* There must be room for LONGEST_VARINT bytes. Returns the end of what was written. */
static inline char *put_varint(char *out, uint64_t value)
{
    for (; value >= VARINT_MORE; value >>= VARINT_PAYLOAD_BITS)
        *out++ = (char)(value | VARINT_MORE);
    *out++ = (char)value;
    return out;
}
