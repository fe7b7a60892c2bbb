#include "resolve/stacks/stack_table.h"

uint32_t stack_table_intern(struct stack_table *table, struct id_list stack)
{
    const struct blob_pool *recorded = &table->recording->stacks;
    struct slice bytes = {(const char *)stack.items, stack.count * sizeof *stack.items};
    uint32_t id = blob_pool_find(recorded, bytes);
    if (id != NO_ID)
        return id;
    return (uint32_t)recorded->blobs.count + blob_pool_intern(&table->derived, bytes);
}

void stack_table_deinit(struct stack_table *table)
{
    blob_pool_deinit(&table->derived);
}
