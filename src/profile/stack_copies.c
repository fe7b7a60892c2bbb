#include "profile/stack_copies.h"

void stack_copies_destroy(struct stack_copies *copies)
{
    if (!copies)
        return;
    vector_foreach (space, &copies->spaces)
        address_space_deinit(space);
    vector_deinit(&copies->spaces);
    vector_deinit(&copies->copies);
    arena_deinit(&copies->storage);
    free(copies);
}
