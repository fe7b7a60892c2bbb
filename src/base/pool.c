#include "base/pool.h"

typedef KEY_POOL(void) any_key_pool;

struct blob_query {
    const struct blob_pool *pool;
    struct slice bytes;
};

void key_pool_deinit(void *pool)
{
    id_table_deinit((void *)((char *)pool + offsetof(any_key_pool, index)));
    vector_deinit(pool);
}

static bool blob_matches(const void *wanted, uint32_t id)
{
    const struct blob_query *query = wanted;
    return slices_equal(blob_pool_get(query->pool, id), query->bytes);
}

static uint32_t find_hashed(const struct blob_pool *pool, struct slice bytes, uint32_t hash)
{
    struct blob_query query = {pool, bytes};
    return id_table_find(&pool->index, hash, blob_matches, &query);
}

uint32_t blob_pool_find(const struct blob_pool *pool, struct slice bytes)
{
    return bytes.size ? find_hashed(pool, bytes, hash_bytes(bytes.data, bytes.size)) : 0;
}

uint32_t blob_pool_intern(struct blob_pool *pool, struct slice bytes)
{
    return blob_pool_intern_hashed(pool, bytes, hash_bytes(bytes.data, bytes.size));
}

uint32_t blob_pool_intern_hashed(struct blob_pool *pool, struct slice bytes, uint32_t hash)
{
    if (bytes.size == 0)
        return 0;
    uint32_t id = find_hashed(pool, bytes, hash);
    if (id == NO_ID) {
        vector_push(&pool->blobs, (struct slice){arena_copy(&pool->storage, bytes), bytes.size});
        id = (uint32_t)pool->blobs.count;
        id_table_add(&pool->index, hash, id);
    }
    return id;
}

void blob_pool_truncate(struct blob_pool *pool, size_t kept)
{
    if (kept == blob_pool_count(pool))
        return;
    arena_free_from(&pool->storage, blob_pool_text(pool, (uint32_t)kept));
    id_table_truncate(&pool->index, kept);
    pool->blobs.count = kept - 1;
}

void blob_pool_deinit(struct blob_pool *pool)
{
    arena_deinit(&pool->storage);
    vector_deinit(&pool->blobs);
    id_table_deinit(&pool->index);
}
