/* The one hash table: open addressing from a hash to a 32-bit id. The keys live with the caller,
 * in arrays indexed by id (see pool.h). A zeroed table is empty and ready. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/compiler.h"

/* What a look-up returns when it finds nothing. */
#define NO_ID UINT32_MAX

/* 2^64 over the golden ratio: a product with it has well-mixed upper bits. */
#define FIBONACCI_MULTIPLIER UINT64_C(0x9e3779b97f4a7c15)

struct id_slot {
    uint32_t hash;
    uint32_t id_plus_one; /* 0 marks a free slot */
};

struct id_table {
    struct id_slot *slots;
    size_t capacity; /* a power of two */
    size_t count;
};

/* Whether the key that `id` names is the one that `wanted` describes. */
typedef bool id_matches(const void *wanted, uint32_t id);

static inline uint32_t hash_bytes(const void *bytes, size_t size)
{
    return (uint32_t)XXH3_64bits(bytes, size);
}

static inline uint32_t id_table_find(const struct id_table *table, uint32_t hash,
                                     id_matches *matches, const void *wanted)
{
    if (UNLIKELY(table->capacity == 0))
        return NO_ID;
    size_t mask = table->capacity - 1;
    for (size_t i = hash & mask; table->slots[i].id_plus_one; i = (i + 1) & mask) {
        if (table->slots[i].hash == hash && matches(wanted, table->slots[i].id_plus_one - 1))
            return table->slots[i].id_plus_one - 1;
    }
    return NO_ID;
}

/* These two prefetch the slot of a key that will soon be looked up. */
static inline void id_table_prefetch_hash(const struct id_table *table, uint32_t hash)
{
    if (table->capacity)
        __builtin_prefetch(&table->slots[hash & (table->capacity - 1)]);
}

static inline void id_table_prefetch(const struct id_table *table, const void *key, size_t size)
{
    id_table_prefetch_hash(table, hash_bytes(key, size));
}

/* Adds an id whose key is not in the table yet. */
void id_table_add(struct id_table *table, uint32_t hash, uint32_t id);

/* Makes room for `count` ids in all, so that adding them moves nothing. */
void id_table_reserve(struct id_table *table, size_t count);

/* Removes the ids from `first_removed` on. */
void id_table_truncate(struct id_table *table, size_t first_removed);

void id_table_deinit(struct id_table *table);
