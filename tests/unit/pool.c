#include "base/pool.h"
#include "unit.h"

enum { MANY = 100000 };

TEST(equal_keys_share_a_dense_id)
{
    AUTO_KEY_POOL KEY_POOL(uint64_t) pool = {0};
    for (uint64_t i = 0; i < (uint64_t)2 * MANY; i++) {
        uint64_t key = i % MANY * 7919;
        assert_int_equal(key_pool_intern(&pool, &key), i % MANY);
    }
    uint64_t absent = 1;
    assert_int_equal(key_pool_find(&pool, &absent), NO_ID);
    assert_int_equal(pool.count, MANY);
}

TEST(blobs_never_move_and_the_empty_one_is_zero)
{
    CLEANUP(blob_pool_deinit) struct blob_pool pool = {0};
    assert_int_equal(blob_pool_intern(&pool, slice_of("")), 0);
    const char *first = blob_pool_text(&pool, blob_pool_intern(&pool, slice_of("first")));
    for (uint32_t i = 0; i < MANY; i++)
        assert_int_equal(blob_pool_intern_ids(&pool, (struct id_list){&i, 1}), i + 2);
    assert_ptr_equal(blob_pool_text(&pool, blob_pool_find(&pool, slice_of("first"))), first);
    assert_string_equal(first, "first");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(equal_keys_share_a_dense_id),
        cmocka_unit_test(blobs_never_move_and_the_empty_one_is_zero),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
