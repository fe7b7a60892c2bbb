#include "profile/space_history.h"
#include "base/memory.h"
#include "unit.h"

enum { ADDRESSES = 4096, MOMENTS = 3000, LONGEST_MAPPING = 6, FREEZE_ODDS = 50, FORK_ODDS = 400 };

/* What each address meant when the space was frozen: the module and the offset, or zero. */
struct moment {
    uint32_t space;
    uint64_t meanings[ADDRESSES + LONGEST_MAPPING];
};

static uint64_t meaning_in(const struct mapping *mapping, uint64_t address)
{
    return mapping ? (uint64_t)mapping->module << 32 | (address - mapping->start + mapping->offset)
                   : 0;
}

static void map_at_random(struct space_history *history, struct moment *now, unsigned *seed)
{
    struct mapping mapping = {.start = (uint64_t)rand_r(seed) % ADDRESSES};
    mapping.end = mapping.start + 1 + (uint64_t)rand_r(seed) % LONGEST_MAPPING;
    mapping.module = 1 + (uint32_t)rand_r(seed);
    bool conflicts = false;
    for (uint64_t address = mapping.start; address < mapping.end; address++) {
        conflicts |= now->meanings[address] != 0;
        now->meanings[address] = meaning_in(&mapping, address);
    }
    assert_int_equal(space_history_conflicts(history, now->space, mapping), conflicts);
    now->space = space_history_map(history, now->space, mapping);
}

TEST(a_frozen_space_keeps_its_meaning_whatever_is_mapped_later)
{
    CLEANUP(space_history_deinit) struct space_history history;
    space_history_init(&history);
    AUTO_VECTOR VECTOR(struct moment) frozen = {0};
    AUTO_FREE struct moment *now = NEW(struct moment);
    unsigned seed = 1;
    for (size_t i = 0; i < MOMENTS; i++) {
        map_at_random(&history, now, &seed);
        if (i < MOMENTS / 2 && rand_r(&seed) % FREEZE_ODDS != 0)
            continue;
        space_history_freeze(&history, now->space);
        if (i % FREEZE_ODDS == 0 || i < MOMENTS / 2)
            vector_push(&frozen, *now);
        if (frozen.count && rand_r(&seed) % FORK_ODDS == 0)
            *now = frozen.items[(size_t)rand_r(&seed) % frozen.count];
    }
    assert_true(frozen.count > MOMENTS / FREEZE_ODDS / 2);
    vector_foreach (moment, &frozen) {
        for (uint64_t address = 0; address < ARRAY_LENGTH(moment->meanings); address++) {
            const struct mapping *mapping = space_history_find(&history, moment->space, address);
            assert_int_equal(meaning_in(mapping, address), moment->meanings[address]);
        }
    }
}

TEST(many_snapshots_of_a_growing_space_take_little_memory)
{
    enum { MAPPINGS = 1 << 14, COPIES_OF_EACH = 16 };
    CLEANUP(space_history_deinit) struct space_history history;
    space_history_init(&history);
    uint32_t space = 0;
    for (uint64_t end = MAPPINGS; end > 0; end--) {
        space = space_history_map(&history, space, (struct mapping){end - 1, end, 0, 1});
        space_history_freeze(&history, space);
    }
    size_t stored = 0;
    vector_foreach (layer, &history.layers)
        stored += layer->own.mappings.count;
    assert_in_range(stored, MAPPINGS, MAPPINGS * COPIES_OF_EACH);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_frozen_space_keeps_its_meaning_whatever_is_mapped_later),
        cmocka_unit_test(many_snapshots_of_a_growing_space_take_little_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
