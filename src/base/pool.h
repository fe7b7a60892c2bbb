/* Interning: equal values get one dense 32-bit id, in the order of first sight.
 * A zeroed pool is empty and ready. */
#pragma once

#include <string.h>

#include "base/arena.h"
#include "base/id_table.h"
#include "base/slice.h"
#include "base/vector.h"

/* A vector of distinct fixed-size keys. They are compared as bytes, so they must have no padding.
 * Those macros of vector.h that change nothing also work on a pool. */
#define KEY_POOL(type)                                                                             \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count;                                                                              \
        size_t capacity;                                                                           \
        struct id_table index;                                                                     \
    }

#define AUTO_KEY_POOL CLEANUP(key_pool_deinit)

/* The id of `*key`, or NO_ID. */
#define key_pool_find(pool, key)                                                                   \
    key_pool_lookup(&(pool)->index, (pool)->items, KEY_OF(pool, key), sizeof *(pool)->items)

/* The id of `*key`, which is added if it is new: its id is then the count before the call. */
#define key_pool_intern(pool, key)                                                                 \
    (vector_reserve(pool, (pool)->count + 1),                                                      \
     key_pool_insert(&(pool)->index, (pool)->items, &(pool)->count, KEY_OF(pool, key),             \
                     sizeof *(pool)->items))

/* Forgets all keys but the first `kept`. */
#define key_pool_truncate(pool, kept)                                                              \
    (id_table_truncate(&(pool)->index, kept), (void)((pool)->count = (kept)))

void key_pool_deinit(void *pool);

/* Distinct byte strings of any length, which never move and are followed by a NUL.
 * Id 0 is the empty one; the others run up to blob_pool_count. */
struct blob_pool {
    struct arena storage;
    VECTOR(struct slice) blobs; /* item i has id i + 1 */
    struct id_table index;
};

/* A borrowed sequence of ids. */
struct id_list {
    const uint32_t *items;
    size_t count;
};

#define id_list_of(vector) ((struct id_list){(vector)->items, (vector)->count})

/* The ids must not lie in the vector itself. */
static inline void id_vector_append(id_vector *vector, struct id_list ids)
{
    vector_reserve(vector, vector->count + ids.count + 1);
    if (ids.count && vector->items)
        memcpy(vector->items + vector->count, ids.items, ids.count * sizeof *ids.items);
    vector->count += ids.count;
}

uint32_t blob_pool_intern(struct blob_pool *pool, struct slice bytes);
uint32_t blob_pool_intern_hashed(struct blob_pool *pool, struct slice bytes, uint32_t hash);
uint32_t blob_pool_find(const struct blob_pool *pool, struct slice bytes);

/* Forgets the blobs that were added since blob_pool_count gave `kept`, and frees their memory. */
void blob_pool_truncate(struct blob_pool *pool, size_t kept);

void blob_pool_deinit(struct blob_pool *pool);

static inline size_t blob_pool_count(const struct blob_pool *pool)
{
    return pool->blobs.count + 1;
}

static inline struct slice blob_pool_get(const struct blob_pool *pool, uint32_t id)
{
    return id ? pool->blobs.items[id - 1] : slice_of("");
}

static inline const char *blob_pool_text(const struct blob_pool *pool, uint32_t id)
{
    return blob_pool_get(pool, id).data;
}

static inline uint32_t blob_pool_intern_ids(struct blob_pool *pool, struct id_list ids)
{
    return blob_pool_intern(pool,
                            (struct slice){(const char *)ids.items, ids.count * sizeof(uint32_t)});
}

static inline struct id_list blob_pool_ids(const struct blob_pool *pool, uint32_t id)
{
    struct slice bytes = blob_pool_get(pool, id);
    return (struct id_list){(const void *)bytes.data, bytes.size / sizeof(uint32_t)};
}

/* The rest serves the macros above. It is inline so that the key size is a constant. */

/* Evaluates to `key`, and does not compile unless it points to the pool's type. */
#define KEY_OF(pool, key) (1 ? (key) : (pool)->items)

struct key_query {
    const char *keys;
    const void *key;
    size_t size;
};

static inline bool key_query_matches(const void *wanted, uint32_t id)
{
    const struct key_query *query = wanted;
    return memcmp(query->keys + id * query->size, query->key, query->size) == 0;
}

static inline uint32_t key_pool_lookup(const struct id_table *index, const void *keys,
                                       const void *key, size_t size)
{
    struct key_query query = {keys, key, size};
    return keys ? id_table_find(index, hash_bytes(key, size), key_query_matches, &query) : NO_ID;
}

static inline uint32_t key_pool_insert(struct id_table *index, void *keys, size_t *count,
                                       const void *key, size_t size)
{
    uint32_t id = key_pool_lookup(index, keys, key, size);
    if (id == NO_ID) {
        id = (uint32_t)(*count)++;
        memcpy((char *)keys + id * size, key, size);
        id_table_add(index, hash_bytes(key, size), id);
    }
    return id;
}
