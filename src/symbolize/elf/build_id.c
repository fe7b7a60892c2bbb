#include "symbolize/elf/build_id.h"

#include "base/buffer.h"
#include "base/memory.h"

/* perf stores 20 bytes, whatever the linker made: an MD5 sum, or lld's 8-byte "fast" hash. */
enum { PERF_ID_DIGITS = 40, MD5_ID_DIGITS = 32, FAST_ID_DIGITS = 16 };

char *build_id_of_bytes(struct slice bytes)
{
    struct buffer digits = {0};
    buffer_add_hex(&digits, bytes);
    return buffer_release(&digits);
}

static bool is_padding(const char *digits)
{
    return digits[strspn(digits, "0")] == '\0';
}

bool build_ids_match(const char *recorded, const char *actual)
{
    size_t recorded_size = strlen(recorded);
    size_t common = MIN(recorded_size, strlen(actual));
    return common && memcmp(recorded, actual, common) == 0 && is_padding(recorded + common) &&
           (is_padding(actual + common) || recorded_size == PERF_ID_DIGITS);
}

void build_id_spellings(const char *recorded, string_vector *spellings)
{
    size_t size = strlen(recorded);
    /* Ids become parts of paths, so nothing but digits will do. */
    if (size <= 2 || strspn(recorded, "0123456789abcdef") != size)
        return;
    vector_push(spellings, string_copy(recorded));
    static const size_t shorter[] = {MD5_ID_DIGITS, FAST_ID_DIGITS};
    for (size_t i = 0; i < ARRAY_LENGTH(shorter); i++) {
        if (shorter[i] < size && is_padding(recorded + shorter[i]))
            vector_push(spellings, slice_copy((struct slice){recorded, shorter[i]}));
    }
}
