#include "profile/value_map.h"

#include "unit.h"

enum { SAMPLES = 200000, STEP = 1000 };

TEST(a_map_of_few_values_is_small_and_gives_them_back)
{
    CLEANUP(value_map_deinit) struct value_map map = {0};
    for (uint32_t sample = 7; sample < SAMPLES; sample += STEP)
        *value_map_place(&map, sample) += sample;
    *value_map_place(&map, 7) += 1;
    assert_int_equal(map.stored.count, SAMPLES / STEP);
    assert_int_equal(value_map_get(&map, 7), 8);
    for (uint32_t sample = 8; sample < SAMPLES + STEP; sample++)
        assert_int_equal(value_map_get(&map, sample),
                         sample < SAMPLES && sample % STEP == 7 ? sample : 0);
}

TEST(a_sparse_map_that_fills_up_becomes_dense)
{
    CLEANUP(value_map_deinit) struct value_map map = {0};
    for (uint32_t sample = SAMPLES; sample-- > 0;)
        *value_map_place(&map, sample) -= sample;
    assert_int_equal(map.samples.count, 0);
    assert_int_equal(map.end, SAMPLES);
    for (uint32_t sample = 0; sample < SAMPLES; sample++)
        assert_int_equal(value_map_get(&map, sample), -(int64_t)sample);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_map_of_few_values_is_small_and_gives_them_back),
        cmocka_unit_test(a_sparse_map_that_fills_up_becomes_dense),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
