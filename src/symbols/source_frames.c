#include "symbols/source_frames.h"

#include "symbols/binary_parts.h"

void binary_source_frames(UNUSED struct binary *binary, UNUSED const uint64_t *addresses,
                          size_t count, UNUSED enum source_detail detail,
                          struct source_chain *chains)
{
    for (size_t i = 0; i < count; i++)
        chains[i] = (struct source_chain){0};
}

const char *binary_debug_problem(UNUSED const struct binary *binary)
{
    return NULL;
}

void frame_store_destroy(UNUSED struct frame_store *store)
{
}
