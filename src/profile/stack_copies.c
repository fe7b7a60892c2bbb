#include "profile/stack_copies.h"

#include "base/byte_reader.h"

bool stack_copy_register(const struct stack_copy *copy, unsigned number, uint64_t *value)
{
    uint64_t bit = UINT64_C(1) << number;
    struct byte_reader words = byte_reader_of(copy->registers, copy->big_endian);
    read_array(&words, (uint64_t)__builtin_popcountll(copy->register_mask & (bit - 1)),
               sizeof *value);
    *value = read_u64(&words);
    return copy->register_mask & bit && !words.failed;
}

void stack_copies_destroy(struct stack_copies *copies)
{
    if (!copies)
        return;
    space_history_deinit(&copies->spaces);
    vector_deinit(&copies->copies);
    arena_deinit(&copies->storage);
    free(copies);
}
